#include "core/rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <set>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "core/number.hpp"
#include "core/portable_math.hpp"

namespace calsweep::inline core {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(trimmed(text.substr(0, end)));
  }
  return parts;
}

std::string with_closure(const std::string& name, bool left_closed) {
  return left_closed ? name + ":left" : name;
}

Rule logit_rule(std::uint32_t bins, bool left_closed) {
  return {with_closure(fmt::format("logit:{}", bins), left_closed),
          RuleKind::logit,
          left_closed,
          bins,
          {}};
}

/// One comma-separated item, which a range makes into many rules.
class RuleParser {
 public:
  RuleParser(std::string_view option, std::string_view text)
      : option_(option), text_(text), parts_(split(text, ':')) {
    left_closed_ = parts_.size() > 1 && same_word(parts_.back(), "left");
    if (left_closed_ || (parts_.size() > 1 && same_word(parts_.back(), "right"))) parts_.pop_back();
  }

  [[nodiscard]] std::vector<Rule> rules() const {
    const auto is = [&](std::string_view kind, std::size_t parts) {
      return same_word(parts_[0], kind) && parts_.size() == parts;
    };
    if (is("width", 2)) return counted(width_rule);
    if (is("quantile", 2)) return counted(quantile_rule);
    if (is("logit", 2)) return counted(logit_rule);
    if (is("decades", 1)) return {decades()};
    if (is("edges", 2)) return {given_edges()};
    if (is("distinct", 1)) return {from_rows("distinct", RuleKind::distinct)};
    if (is("isotonic", 1)) return {from_rows("isotonic", RuleKind::isotonic)};
    refuse(
        "this is no rule. Write width:10, quantile:10, logit:10, decades, edges:0.05/0.5/0.95, "
        "distinct or isotonic; each may end in :left");
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw InputError(fmt::format("{} \"{:.80}\": {}.", option_, text_, reason));
  }

 private:
  [[nodiscard]] std::uint32_t bin_count(std::string_view text) const {
    std::uint32_t count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc() || end != text.end() || count < 1 || count > kMaxBins) {
      refuse(fmt::format("the number of bins must be a whole number from 1 to {}", kMaxBins));
    }
    return count;
  }

  [[nodiscard]] std::vector<Rule> counted(Rule (*make)(std::uint32_t, bool)) const {
    const std::size_t dots = parts_[1].find("..");
    const std::uint32_t first = bin_count(trimmed(parts_[1].substr(0, dots)));
    const std::uint32_t last =
        dots == std::string_view::npos ? first : bin_count(trimmed(parts_[1].substr(dots + 2)));
    if (last < first) refuse(fmt::format("a range must rise, as in {}..{}", last, first));
    if (last - first >= kMaxRules) {
      refuse(fmt::format("a run has at most {} rules. Narrow the range", kMaxRules));
    }
    std::vector<Rule> rules;
    for (std::uint32_t bins = first; bins <= last; ++bins)
      rules.push_back(make(bins, left_closed_));
    return rules;
  }

  [[nodiscard]] Rule given_edges() const {
    std::vector<Tick> edges;
    std::vector<std::string> texts;
    for (const std::string_view text : split(parts_[1], '/')) {
      const std::optional<Number> written = parse_decimal(text);
      const std::optional<Decimal> edge = written ? to_decimal(double_of(*written)) : std::nullopt;
      if (!edge || *edge <= 0 || *edge >= kTicksInOne) {
        refuse(fmt::format("\"{:.40}\" is no inner edge. Give numbers above 0 and below 1", text));
      }
      if (!edges.empty() && *edge <= edges.back()) refuse("each edge must be above the one before");
      edges.push_back(static_cast<Tick>(*edge));
      texts.push_back(tick_text(edges.back()));
    }
    if (edges.size() >= kMaxBins) refuse(fmt::format("a rule has at most {} bins", kMaxBins));
    return {with_closure(fmt::format("edges:{}", fmt::join(texts, "/")), left_closed_),
            RuleKind::edges, left_closed_, static_cast<std::uint32_t>(edges.size() + 1), edges};
  }

  [[nodiscard]] Rule decades() const {
    Rule rule = from_rows("decades", RuleKind::decades);
    rule.edges = {kTicksInOne / 2};
    for (Tick edge = kTicksInOne / 10; edge > 0; edge /= 10)
      rule.edges.insert(rule.edges.end(), {edge, kTicksInOne - edge});
    std::ranges::sort(rule.edges);
    return rule;
  }

  [[nodiscard]] Rule from_rows(const std::string& name, RuleKind kind) const {
    return {with_closure(name, left_closed_), kind, left_closed_, 0, {}};
  }

  std::string_view option_;
  std::string_view text_;
  std::vector<std::string_view> parts_;
  bool left_closed_ = false;
};

}  // namespace

std::vector<Tick> Rule::edges_within(Reach reach) const {
  std::vector<Tick> inner;
  if (kind == RuleKind::decades) {
    std::ranges::copy_if(edges, std::back_inserter(inner), [&](Tick edge) {
      const Tick first_above = left_closed ? edge : edge + 1;
      return edge < kTicksInOne / 2   ? reach.least < first_above
             : edge > kTicksInOne / 2 ? reach.greatest >= first_above
                                      : true;
    });
    return inner;
  }
  if (reach.least >= reach.greatest) return inner;
  const auto log_odds = [](Tick tick) { return portable_log(1.0 * tick / (kTicksInOne - tick)); };
  const double low = log_odds(reach.least), width = (log_odds(reach.greatest) - low) / requested;
  for (std::uint32_t step = 1; step < requested; ++step) {
    const auto edge =
        static_cast<Tick>(std::rint(kTicksInOne / (1 + portable_exp(-(low + step * width)))));
    // Far in the tails, neighbouring edges can round to one tick.
    if (inner.empty() || edge > inner.back()) inner.push_back(edge);
  }
  return inner;
}

bool is_rule_for_tails(std::string_view name) {
  return name.starts_with("logit:") || name.starts_with("decades");
}

Rule width_rule(std::uint32_t bins, bool left_closed) {
  Rule rule = {with_closure(fmt::format("width:{}", bins), left_closed),
               RuleKind::width,
               left_closed,
               bins,
               {}};
  // Rounded as a stored probability is, so that a forecast of j / K lies on the edge.
  for (std::uint32_t edge = 1; edge < bins; ++edge) {
    rule.edges.push_back(static_cast<Tick>(to_decimal(static_cast<double>(edge) / bins).value()));
  }
  return rule;
}

Rule quantile_rule(std::uint32_t bins, bool left_closed) {
  return {with_closure(fmt::format("quantile:{}", bins), left_closed),
          RuleKind::quantile,
          left_closed,
          bins,
          {}};
}

std::vector<Rule> parse_rules(std::string_view primary, std::string_view sweep) {
  const RuleParser primary_parser("--bins", primary);
  const bool is_list = primary.find(',') != std::string_view::npos;
  std::vector<Rule> rules = is_list ? std::vector<Rule>() : primary_parser.rules();
  if (rules.size() != 1) primary_parser.refuse("the primary is one rule. Put others in --sweep");
  if (same_word(trimmed(sweep), "none")) return rules;

  std::set<std::string> names = {rules[0].name};
  std::size_t bins = 0;
  for (const std::string_view item : split(sweep, ',')) {
    const RuleParser parser("--sweep", item);
    for (Rule& rule : parser.rules()) {
      if (!names.insert(rule.name).second) continue;
      bins += rule.requested;
      rules.push_back(std::move(rule));
    }
    if (rules.size() > kMaxRules || bins > kMaxSweepBins) {
      parser.refuse(fmt::format("a run has at most {} rules, with {} bins in all. Sweep fewer",
                                kMaxRules, kMaxSweepBins));
    }
  }
  return rules;
}

std::string tick_text(Tick tick) {
  if (tick == 0 || tick == kTicksInOne) return tick == 0 ? "0" : "1";
  const fmt::format_int one_and_decimals(kTicksInOne + tick);
  const std::string_view decimals(one_and_decimals.data() + 1, one_and_decimals.size() - 1);
  return std::string("0.").append(decimals, 0, decimals.find_last_not_of('0') + 1);
}

}  // namespace calsweep::inline core

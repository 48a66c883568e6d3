#include "results/summary/screen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/printable.hpp"
#include "results/summary/answers.hpp"
#include "results/summary/verdict_text.hpp"

namespace calsweep::results {
namespace {

constexpr std::ptrdiff_t kScreenLines = 45;
constexpr std::size_t kLeastSlices = 1, kFewSlices = 3, kUsualSlices = 9, kVerboseSlices = 30;
constexpr std::size_t kBinsShown = 101;
constexpr double kBarWidth = 12;

std::string rule_line(const Summary& summary, const Plan& plan, const RunRecord& record) {
  const std::string& rule = summary.whole.primary().rule;
  return printable(fmt::format(
             "Primary rule {}{}: a boundary goes to the {} bin; rounded to {} decimals{}.",
             shortened(rule), plan.weight.empty() ? "" : ", weighted by " + shortened(plan.weight),
             rule.ends_with(":left") ? "upper" : "lower", plan.input.decimals,
             record.rounded_values == 0
                 ? ""
                 : fmt::format(", which changed {}", count_text(record.rounded_values)))) +
         '\n';
}

std::string primary_table(std::span<const BinRow> bins, double confidence) {
  std::int64_t largest = 1;
  int places = 3;  // Enough for the narrowest interval.
  for (const BinRow& bin : bins) {
    largest = std::max(largest, bin.count);
    const double width = bin.rate_high - bin.rate_low;
    while (places < 9 && width < 2 * std::pow(10, -places)) ++places;
  }
  Lines rows = {
      {"bin", "count", "clusters", "mean", "rate", interval_heading(confidence), "support"}};
  for (const BinRow& bin : bins.first(std::min(bins.size(), kBinsShown))) {
    const auto bar = static_cast<std::size_t>(
        std::ceil(kBarWidth * static_cast<double>(bin.count) / static_cast<double>(largest)));
    rows.push_back({bin.interval, count_text(bin.count), count_text(bin.clusters),
                    figure_text(bin.mean_probability, places), figure_text(bin.event_rate, places),
                    interval_text(bin.rate_low, bin.rate_high, places), std::string(bin.support),
                    std::string(bar, '#')});
  }
  return table_text("lrrrrlll", rows) + more_rows(kBinsShown, bins.size(), "bins");
}

Answer data_answer(const WholeArchive& archive, const RunRecord& record) {
  const SliceRow& whole = archive.slice;
  std::string text = fmt::format(
      "{} resolved {}", count_text(whole.resolved),
      record.cluster == "none" ? "rows, taken to be independent"
                               : fmt::format("in {} ({})", count_of(whole.clusters, "cluster"),
                                             shortened(record.cluster)));
  for (const auto& [count, kind] : {std::pair{whole.unresolved, "unresolved"},
                                    {whole.missing, "missing"},
                                    {whole.invalid, "invalid"}}) {
    if (count > 0) text += fmt::format(", {} {}", count_text(count), kind);
  }
  std::string detail =
      fmt::format("Brier {}, log score {}, ECE {}", figure_text(whole.brier, 4),
                  figure_text(whole.log_score, 4), figure_text(archive.primary().ece, 4));
  if (const double noise = archive.primary().ece_noise; !std::isnan(noise))
    detail += fmt::format(" (noise alone gives {})", figure_text(noise, 4));
  if (whole.not_due > 0) {
    detail += fmt::format(". As of {}, {} of the unresolved have an outcome but are not due",
                          record.as_of, count_text(whole.not_due));
  }
  return {"Data", text + ".", whole.resolved > 0 || whole.not_due > 0 ? detail + "." : ""};
}

Answer lock_answer(const plan::Lock& lock) {
  std::string text =
      fmt::format("Locked at {} (SHA-256 {:.16}...).", lock.locked_at, lock.plan_sha256);
  if (!lock.rules_added.empty())
    text += fmt::format(" Sweep rules added afterwards: {}.", lock.rules_added.size());
  if (!lock.settings_changed.empty())
    text += fmt::format(" Changed afterwards: {}.", fmt::join(lock.settings_changed, ", "));
  return {"Plan", text};
}

/// What is shown, and how fully.
struct Screen {
  struct Paragraph {
    Answer answer;
    bool is_full = false;
  };

  [[nodiscard]] std::string text() const {
    const std::string gap = has_gaps ? "\n" : "";
    std::string all = text_of(above) + gap + rule + bins + gap;
    if (Lines table = leading_slices(summary, plan, slices); !table.empty()) {
      for (std::vector<std::string>& line : table) line[0] = shortened(line[0]);
      all += slice_counts(summary) + '\n' + table_text("lrrrrl", std::move(table)) + gap;
    }
    return all + text_of(below) + std::string(kNoWordOfProfit) + '\n';
  }

  static std::string text_of(std::span<const Paragraph> paragraphs) {
    std::string all;
    std::string_view last;
    for (const auto& [answer, is_full] : paragraphs) {
      all += labelled(std::exchange(last, answer.label) == answer.label ? "" : answer.label,
                      is_full                  ? answer.in_full()
                      : answer.briefly.empty() ? answer.text
                                               : answer.briefly);
    }
    return all;
  }

  const Summary& summary;
  const Plan& plan;
  std::string rule, bins;
  std::vector<Paragraph> above = {}, below = {};
  std::size_t slices = kLeastSlices;
  bool has_gaps = false;
};

}  // namespace

std::string screen_text(const Summary& summary, const plan::Instructions& instructions,
                        const std::optional<plan::Lock>& lock, const RunRecord& record) {
  const Plan& plan = instructions.plan;
  Screen screen = {summary, plan, rule_line(summary, plan, record),
                   primary_table(summary.whole.bins, plan.confidence)};
  const auto add = [&](std::vector<Screen::Paragraph>& part, const std::vector<Answer>& answers) {
    for (const Answer& answer : answers) {
      if (instructions.verbose || !answer.is_routine) part.push_back({answer});
    }
  };
  const VerdictText verdict = verdict_text(summary, plan, record);
  add(screen.above, {{"Verdict", verdict.headline, verdict.figures}});
  add(screen.above, verdict.doubts);
  add(screen.above, answers_of(summary, plan));
  add(screen.above, verdict.allowances);
  add(screen.above, {data_answer(summary.whole, record)});
  if (lock) add(screen.above, {lock_answer(*lock)});
  add(screen.below, next_steps(summary, plan, record));

  // It starts as brief as can be, and grows for as long as it fits.
  const auto fits = [&] {
    return instructions.verbose ||
           std::ssize(record.notices) + std::ranges::count(screen.text(), '\n') < kScreenLines;
  };
  const auto try_setting = [&]<class Value>(Value& setting, Value wanted) {
    const Value before = std::exchange(setting, wanted);
    if (!fits()) setting = before;
  };
  if (!fits())
    std::erase_if(screen.below, [](const auto& own) { return own.answer.label == "Also"; });
  if (!fits()) {
    const RuleRow& rule = summary.whole.primary();
    screen.bins = fmt::format("  {} bins, {} sparse and {} empty. --verbose shows them.\n",
                              count_text(rule.bins), rule.sparse_bins, rule.empty_bins);
  }
  try_setting(screen.slices, kFewSlices);
  try_setting(screen.above[0].is_full, true);
  try_setting(screen.has_gaps, true);
  for (auto* part : {&screen.below, &screen.above}) {
    for (Screen::Paragraph& paragraph : *part) try_setting(paragraph.is_full, true);
  }
  for (std::size_t slices = screen.slices + 1; slices <= kUsualSlices; ++slices)
    try_setting(screen.slices, slices);
  if (!instructions.verbose) return screen.text();
  screen.slices = kVerboseSlices;
  return screen.text() + details_text(summary, plan);
}

}  // namespace calsweep::results

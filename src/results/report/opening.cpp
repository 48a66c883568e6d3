#include "results/report/opening.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/report/markup.hpp"

namespace calsweep::results::report {
namespace {

constexpr std::size_t kMostTableRows = 200;
constexpr std::size_t kFindingsInView = 5;

std::string level_text(const Plan& plan) { return fmt::format("{:.6g}%", 100 * plan.confidence); }

std::string resampling_text(const Plan& plan, const RunRecord& record) {
  const bool by_row = record.cluster == "none";
  const std::string unit = by_row ? "row, taken as independent" : record.cluster;
  if (plan.replicates == 0) return fmt::format("No resampling; the unit is the {}", unit);
  return fmt::format("Resampled by {}: {}, seed {}", unit, count_of(plan.replicates, "replicate"),
                     plan.seed);
}

}  // namespace

std::string counts_text(const SliceRow& whole, bool clustered) {
  std::string text = count_of(whole.resolved, "resolved forecast");
  if (clustered) text += " in " + count_of(whole.clusters, "cluster");
  for (const auto& [count, kind] : {std::pair{whole.unresolved, "unresolved"},
                                    {whole.missing, "missing"},
                                    {whole.invalid, "invalid"}}) {
    if (count > 0) text += fmt::format("; {} {}", count_text(count), kind);
  }
  return text;
}

std::string weights_text(const Plan& plan) {
  return plan.weight.empty() ? ""
                             : fmt::format("Means and rates are weighted by {}. ", plan.weight);
}

std::vector<std::string> populations_defined(const Plan& plan) {
  std::vector<std::string> definitions = plan.population;
  if (plan.first) definitions.emplace_back("first@v1: each question's earliest rows");
  return definitions;
}

std::string caption_text(const WholeArchive& archive, const Plan& plan, const RunRecord& record,
                         bool locked) {
  return fmt::format(
      "Full population: {}. Primary rule {} ({}), closed on the {}. Probabilities rounded to {}, "
      "half to even. {}. {}Hollow bins are worth fewer than {}. The dashed diagonal is perfect "
      "calibration. The plan was {}.",
      counts_text(archive.slice, record.cluster != "none"), archive.primary().rule,
      count_of(archive.bins.size(), "bin"),
      archive.primary().rule.ends_with(":left") ? "left, [a,\u00a0b)" : "right, (a,\u00a0b]",
      count_of(plan.input.decimals, "decimal"), resampling_text(plan, record), weights_text(plan),
      count_of(plan.min_support, "independent forecast"), locked ? "locked" : "not locked");
}

std::string verdict_html(const VerdictText& verdict) {
  std::string html = fmt::format("<p class=\"verdict\">{}</p>\n", escape_markup(verdict.headline));
  for (const std::string& doubt : verdict.doubts) {
    html += fmt::format("<p class=\"lead\"><b>But:</b> {}</p>\n", escape_markup(doubt));
  }
  for (const std::string& allowance : verdict.allowances) {
    html += fmt::format("<p class=\"lead\"><b>Allowed for:</b> {}</p>\n", escape_markup(allowance));
  }
  for (const std::string* part : {&verdict.figures, &verdict.slices}) {
    if (!part->empty()) html += fmt::format("<p class=\"lead\">{}</p>\n", escape_markup(*part));
  }
  if (verdict.worst.empty()) return html;
  html += "<ol class=\"worst\">";
  for (const std::string& slice : verdict.worst) html += "<li>" + escape_markup(slice) + "</li>";
  return html + "</ol>";
}

std::string summary_html(const WholeArchive& archive, const Plan& plan) {
  const RuleRow& rule = archive.primary();
  if (archive.slice.resolved == 0)
    return "No forecast has resolved, so calibration cannot be judged.";
  std::string html =
      fmt::format("Over {}, the event rate of a bin is on average <b>{}</b> from its mean forecast",
                  count_of(archive.slice.resolved, "resolved forecast"), typeset_figure(rule.ece));
  if (std::isnan(rule.ece_low)) return html + " (the ECE).";
  return html +
         fmt::format(
             " (the ECE; {} interval {}). Noise alone would give a calibrated forecaster about {}.",
             level_text(plan), typeset_interval(rule.ece_low, rule.ece_high),
             typeset_figure(rule.ece_noise));
}

std::string primary_table_html(const WholeArchive& archive, const Plan& plan, bool clustered) {
  std::string html = fmt::format(
      "<table class=\"bins\"><thead><tr><th>Bin<th>Count{}<th>Mean forecast<th>Event rate"
      "<th>{} interval<th>Gap<th>Support<tbody>\n",
      clustered ? "<th>Clusters" : "", level_text(plan));
  for (std::size_t row = 0; row < std::min(archive.bins.size(), kMostTableRows); ++row) {
    const BinRow& bin = archive.bins[row];
    html += fmt::format(
        "<tr class=\"{0}\"><th scope=\"row\">{1}<td>{2}{3}<td>{4}<td>{5}<td>{6}<td>{7}<td>{0}\n",
        escape_markup(bin.support), escape_markup(bin.interval), count_text(bin.count),
        clustered ? "<td>" + count_text(bin.clusters) : "", typeset_figure(bin.mean_probability),
        typeset_figure(bin.event_rate), typeset_interval(bin.rate_low, bin.rate_high),
        typeset_figure(bin.gap, true));
  }
  html += "</table>";
  if (archive.bins.size() <= kMostTableRows) return html;
  return html + fmt::format("<p class=\"note\">These are the first {} of {}; bins.csv has all.</p>",
                            kMostTableRows, count_of(archive.bins.size(), "bin"));
}

void FindingList::add(const SliceName& name, const FindingRow& finding) {
  const FindingKind& kind = finding.kind;
  const std::size_t depth = name.depth();
  if (depth == 0 && kind.is_beside_verdict()) return;
  items_.offer({kind.is_gap() || depth == 0 ? 0U : 1U, depth, finding.precedence, count_++}, [&] {
    return fmt::format(
        "<li class=\"{}\"><b>{}</b> <span class=\"slice\">{}</span><br>{} <i>{}</i></li>\n",
        kind.is_gap() ? "gap" : "caution", kind.title, escape_markup(name.text(" · ")),
        escape_markup(finding.evidence), escape_markup(finding.next_step));
  });
}

std::string FindingList::html() const {
  if (count_ == 0) return "";
  std::string first;
  std::string rest;
  std::size_t shown = 0;
  std::size_t listed = 0;
  for (const auto& [rank, item] : items_.texts()) {
    const bool in_view =
        listed == shown && shown < kFindingsInView && (rank[0] == 0 || count_ <= 3);
    (in_view ? first : rest) += item;
    shown += in_view ? 1 : 0;
    ++listed;
  }
  std::string html = fmt::format("<ul class=\"findings\">{}</ul>", first);
  if (!rest.empty()) {
    html += fmt::format("<details><summary>{}</summary><ul class=\"findings\">{}</ul></details>",
                        count_of(listed - shown, shown > 0 ? "more finding" : "caution") +
                            (shown > 0 ? "" : " about single slices"),
                        rest);
  }
  if (listed == count_) return html;
  return html + fmt::format("<p class=\"note\">findings.csv has another {}.</p>",
                            count_text(count_ - listed));
}

}  // namespace calsweep::results::report

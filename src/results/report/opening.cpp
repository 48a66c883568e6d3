#include "results/report/opening.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "results/report/markup.hpp"

namespace calsweep::results::report {
namespace {

constexpr std::size_t kMostTableRows = 200;
constexpr std::size_t kFindingsInView = 5;

struct KindTitle {
  std::string_view kind;
  std::string_view title;
  bool is_gap;
};
constexpr std::array<KindTitle, 7> kKindTitles = {{
    {"repeated_gap", "A gap that repeats", true},
    {"period_gap", "A gap in one period", true},
    {"selection_gap", "The selection differs from the rest", true},
    {"binning_sensitive", "The verdict depends on the bins", false},
    {"uneven_coverage", "Unevenly resolved", false},
    {"sparse", "Too little data", false},
    {"", "Finding", false},
}};

std::string level_text(const Plan& plan) { return fmt::format("{:.6g}%", 100 * plan.confidence); }

std::string slice_text(const SliceRows& rows) {
  std::vector<std::string_view> parts;
  std::ranges::remove_copy(rows.name, std::back_inserter(parts), "all");
  return parts.empty() ? "all forecasts" : fmt::to_string(fmt::join(parts, " · "));
}

std::string counts_text(const WholeArchive& archive, bool clustered) {
  std::string text = count_of(archive.resolved, "resolved forecast");
  if (clustered) text += " in " + count_of(archive.clusters, "cluster");
  for (const auto& [count, kind] : {std::pair{archive.unresolved, "unresolved"},
                                    {archive.missing, "missing"},
                                    {archive.invalid, "invalid"}}) {
    if (count > 0) text += fmt::format("; {} {}", count_text(count), kind);
  }
  return text;
}

std::string resampling_text(const Plan& plan, const RunRecord& record) {
  const bool by_row = record.cluster == "none";
  const std::string unit = by_row ? "row, taken as independent" : record.cluster;
  if (plan.replicates == 0) return fmt::format("No resampling; the unit is the {}", unit);
  return fmt::format("Resampled by {}: {}, seed {}", unit,
                     count_of(static_cast<double>(plan.replicates), "replicate"), plan.seed);
}

}  // namespace

std::string caption_text(const WholeArchive& archive, const Plan& plan, const RunRecord& record,
                         bool locked) {
  return fmt::format(
      "Full population: {}. Primary rule {} ({}), closed on the {}. Probabilities rounded to {}, "
      "half to even. {}. Hollow bins are worth fewer than {}. The dashed diagonal is perfect "
      "calibration. The plan was {}.",
      counts_text(archive, record.cluster != "none"), archive.rule,
      count_of(static_cast<double>(archive.bins.size()), "bin"),
      archive.rule.ends_with(":left") ? "left, [a,\u00a0b)" : "right, (a,\u00a0b]",
      count_of(static_cast<double>(plan.input.decimals), "decimal"), resampling_text(plan, record),
      count_of(static_cast<double>(plan.min_support), "independent forecast"),
      locked ? "locked" : "not locked");
}

std::string summary_html(const WholeArchive& archive, const Plan& plan) {
  if (archive.resolved == 0) return "No forecast has resolved, so calibration cannot be judged.";
  std::string html =
      fmt::format("Over {}, the event rate of a bin is on average <b>{}</b> from its mean forecast",
                  count_of(archive.resolved, "resolved forecast"), figure_text(archive.ece));
  html += std::isnan(archive.ece_low)
              ? " (the ECE)."
              : fmt::format(" (the ECE; {} interval {}).", level_text(plan),
                            interval_text(archive.ece_low, archive.ece_high));
  if (std::isnan(archive.p_value)) return html + " This run has no test of it against noise.";
  return html + fmt::format(
                    " Noise alone would give a calibrated forecaster about {}: <b>{}</b> "
                    "(P\u00a0=\u00a0{:.2g}).",
                    figure_text(archive.ece_noise),
                    archive.p_value <= 1 - plan.confidence ? "the gap is more than noise"
                                                           : "the gap could be noise",
                    archive.p_value);
}

std::string primary_table_html(const WholeArchive& archive, const Plan& plan, bool clustered) {
  std::string html = fmt::format(
      "<table class=\"bins\"><thead><tr><th>Bin<th>Count{}<th>Mean forecast<th>Event rate"
      "<th>{} interval<th>Gap<th>Support<tbody>\n",
      clustered ? "<th>Clusters" : "", level_text(plan));
  for (std::size_t row = 0; row < std::min(archive.bins.size(), kMostTableRows); ++row) {
    const PrimaryBin& bin = archive.bins[row];
    html += fmt::format(
        "<tr class=\"{0}\"><th scope=\"row\">{1}<td>{2}{3}<td>{4}<td>{5}<td>{6}<td>{7}<td>{0}\n",
        escape_markup(bin.support), escape_markup(bin.interval), count_text(bin.count),
        clustered ? "<td>" + count_text(bin.clusters) : "", figure_text(bin.mean_probability),
        figure_text(bin.event_rate), interval_text(bin.rate_low, bin.rate_high),
        figure_text(bin.gap, true));
  }
  html += "</table>";
  if (archive.bins.size() <= kMostTableRows) return html;
  return html + fmt::format("<p class=\"note\">These are the first {} of {}; bins.csv has all.</p>",
                            kMostTableRows,
                            count_of(static_cast<double>(archive.bins.size()), "bin"));
}

void FindingList::add(const SliceRows& rows) {
  for (std::size_t index = rows.begin; index < rows.end; ++index) {
    const TableRow row{rows.table, index};
    const KindTitle& kind = *std::ranges::find(kKindTitles.begin(), kKindTitles.end() - 1,
                                               row.text("kind"), &KindTitle::kind);
    const std::size_t depth = rows.depth();
    const std::size_t place = &kind - kKindTitles.data();
    items_.offer({kind.is_gap || depth == 0 ? 0U : 1U, depth, place, count_++}, [&] {
      return fmt::format(
          "<li class=\"{}\"><b>{}</b> <span class=\"slice\">{}</span><br>{} <i>{}</i></li>\n",
          kind.is_gap ? "gap" : "caution", kind.title, escape_markup(slice_text(rows)),
          escape_markup(row.text("evidence")), escape_markup(row.text("next_step")));
    });
  }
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
    html += fmt::format(
        "<details><summary>{}</summary><ul class=\"findings\">{}</ul></details>",
        count_of(static_cast<double>(listed - shown), shown > 0 ? "more finding" : "caution") +
            (shown > 0 ? "" : " about single slices"),
        rest);
  }
  if (listed == count_) return html;
  return html + fmt::format("<p class=\"note\">findings.csv has another {}.</p>",
                            count_text(static_cast<double>(count_ - listed)));
}

}  // namespace calsweep::results::report

#include "results/report/opening.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/report/markup.hpp"
#include "results/summary/verdict_text.hpp"

namespace calsweep::results::report {
namespace {

constexpr std::size_t kMostTableRows = 200;
constexpr std::size_t kSlicesInView = 5;

std::string level_text(const Plan& plan) { return fmt::format("{:.6g}%", 100 * plan.confidence); }

std::string resampling_text(const Plan& plan, const RunRecord& record) {
  const bool by_row = record.cluster == "none";
  const std::string unit = by_row ? "row, taken as independent" : record.cluster;
  if (plan.replicates == 0) return fmt::format("No resampling; the unit is the {}", unit);
  return fmt::format("Resampled by {}: {}, seed {}", unit, count_of(plan.replicates, "replicate"),
                     plan.seed);
}

std::string paragraphs_html(const std::vector<Answer>& answers) {
  std::string html;
  for (const Answer& answer : answers) {
    html += fmt::format("<p class=\"lead\"><b>{}:</b> {}</p>\n", answer.label,
                        escape_markup(answer.in_full()));
  }
  return html;
}

std::string card_html(const Answer& answer) {
  return fmt::format(
      R"(<article data-answer="{0}" data-population="{1}" data-group="{2}" data-period="{3}">)"
      "<p><b>{0}:</b> {4} <small>{5}</small></p></article>\n",
      answer.label, escape_markup(answer.slice.population), escape_markup(answer.slice.group),
      escape_markup(answer.slice.period), escape_markup(answer.text), escape_markup(answer.detail));
}

std::string slices_html(const Summary& summary, const Plan& plan) {
  const Lines lines = leading_slices(summary, plan, kSlicesInView);
  if (lines.empty()) return "";
  std::string html = fmt::format(
      R"(<div class="scroll" id="leading" tabindex="0" role="group" aria-label="Leading slices">)"
      "<table><caption>{}</caption>",
      slice_counts(summary));
  for (const std::vector<std::string>& line : lines) {
    const bool is_heading = &line == lines.data();
    html += is_heading ? "<thead><tr>" : &line == &lines[1] ? "<tbody><tr>" : "<tr>";
    for (const std::string& cell : line)
      html += (is_heading || &cell == line.data() ? "<th>" : "<td>") + escape_markup(cell);
  }
  return html + "</table></div>\n";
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

std::string answers_html(const Summary& summary, const Plan& plan, const RunRecord& record) {
  const VerdictText verdict = verdict_text(summary, plan, record);
  std::string cards = card_html({"Calibration", verdict.figures});
  for (const Answer& answer : answers_of(summary, plan)) cards += card_html(answer);
  return fmt::format(
      "<p class=\"verdict\">{}</p>\n{}<div class=\"answers\">{}</div>\n"
      "<div class=\"pair\">{}<div>{}{}<p class=\"note\">{}</p></div></div>",
      escape_markup(verdict.headline), paragraphs_html(verdict.doubts), cards,
      slices_html(summary, plan), paragraphs_html(next_steps(summary, plan, record)),
      paragraphs_html(verdict.allowances), kNoWordOfProfit);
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

std::string findings_html(const Summary& summary) {
  std::string gaps, cautions;
  for (const auto& [place, alike] : summary.findings) {
    std::string& html = alike.kind.is_gap() ? gaps : cautions;
    html += fmt::format(
        R"(<details class="{}"><summary><b>{}</b> <span class="slice">{}</span></summary><ul>)",
        alike.kind.is_gap() ? "gap" : "caution", alike.kind.title,
        escape_markup(and_more(alike.rows[0].slice.text(" · "), alike.total)));
    for (const NamedRow<FindingRow>& row : alike.rows) {
      html += fmt::format("<li><span class=\"slice\">{}</span> {}</li>\n",
                          escape_markup(row.slice.text(" · ")), escape_markup(row.evidence));
    }
    if (const std::size_t more = alike.total - alike.rows.size(); more > 0)
      html += fmt::format("<li>findings.csv has another {}.</li>", count_text(more));
    html +=
        fmt::format("</ul><p><i>{}</i></p></details>\n", escape_markup(alike.rows[0].next_step));
  }
  if (summary.findings.empty()) return "";
  return R"(<section id="findings"><h2>Findings</h2>)" + gaps + cautions + "</section>";
}

}  // namespace calsweep::results::report

#include "results/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "results/report/diagram.hpp"
#include "results/report/markup.hpp"
#include "results/report/opening.hpp"
#include "results/report/page_data.hpp"
#include "results/report/page_files.hpp"
#include "results/report/sweep_picture.hpp"

namespace calsweep::results::report {
namespace {

constexpr std::size_t kMostRecordBytes = 300'000;

std::string title_of(const RunRecord& record) {
  if (record.inputs.empty()) return "forecasts";
  std::string first = std::filesystem::path(record.inputs[0].name).filename().string();
  const std::size_t named = std::ranges::count(record.inputs, "", &InputRecord::role);
  return named <= 1 ? first : first + " and " + count_of(named - 1, "more file");
}

/// The seed is text, since a script's numbers hold only 53 bits.
std::string settings_json(const Plan& plan, bool clustered) {
  std::vector<std::string> populations = populations_defined(plan);
  for (std::string& population : populations) population = json_string(population);
  return fmt::format(
      R"({{"confidence":{},"seed":"{}","clustered":{},"populations":[{}],"detect":{},"weight":{},"baseline":{}}})",
      plan.confidence, plan.seed, clustered, fmt::join(populations, ","), plan.detect,
      json_string(plan.weight), json_string(plan.baseline));
}

std::string sweep_html(const SweepPicture& picture) {
  return fmt::format(
      R"(<details id="sweep"><summary><h2>Which gaps survive every rule?</h2></summary>)"
      "<figure>{}<figcaption>{}</figcaption></figure></details>",
      picture.inline_svg(), escape_markup(picture.caption()));
}

}  // namespace

struct Report::State {
  Plan plan;
  PageData data{};
  std::optional<SweepPicture> sweep{};
};

Report::Report(const Plan& plan) : state_(new State{plan}) {}

Report::~Report() = default;

void Report::add(const TablePiece& piece) {
  piece.for_each_slice([&]<class Row>(const SliceName& name, const std::vector<Row>& rows) {
    if constexpr (std::is_same_v<Row, BinRow>) {
      if (name.depth() == 0 && rows.back().primary == 0)
        state_->sweep.emplace(SweepMap(rows), state_->plan.confidence);
    }
  });
  state_->data.add(piece);
}

ReportFiles Report::finish(const RunRecord& record, const RunNotes& notes) const {
  const auto& [plan, data, sweep] = *state_;
  const WholeArchive& archive = notes.summary.whole;
  const bool clustered = record.cluster != "none";
  const Diagram diagram(archive, plan.confidence);
  const std::string caption = caption_text(archive, plan, record, notes.locked) + diagram.remark();
  const std::string run = escape_script(notes.json);
  return {
      fmt::format(
          fmt::runtime(kPageHtml), fmt::arg("title", escape_markup(title_of(record))),
          fmt::arg("style", kPageStyle), fmt::arg("script", kPageScript),
          fmt::arg("summary", summary_html(archive, plan)),
          fmt::arg("answers", answers_html(notes.summary, plan, record)),
          fmt::arg("findings", findings_html(notes.summary)),
          fmt::arg("diagram", diagram.inline_svg()), fmt::arg("caption", escape_markup(caption)),
          fmt::arg("table", primary_table_html(archive, plan, clustered)),
          fmt::arg("sweep", sweep ? sweep_html(*sweep) : ""),
          fmt::arg("settings", settings_json(plan, clustered)), fmt::arg("results", data.json()),
          fmt::arg("run", run.size() <= kMostRecordBytes ? run : "null")),
      diagram.svg_file(caption),
      sweep
          ? sweep->svg_file(fmt::format("The full population: {}. {}",
                                        counts_text(archive.slice, clustered), weights_text(plan)))
          : ""};
}

}  // namespace calsweep::results::report

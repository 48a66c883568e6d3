#include "held_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "apps/cli/result_writer.hpp"
#include "pipeline/run_engine.hpp"
#include "results/report/diagram.hpp"
#include "results/report/opening.hpp"

namespace calsweep::python {
namespace {

void move_rows(Table&& rows, Table& table) {
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    const auto append = [&]<class Values>(Values& values) {
      std::ranges::move(std::get<Values>(rows.columns[at].values), std::back_inserter(values));
    };
    std::visit(append, table.columns[at].values);
  }
}

/// A column that an earlier release lacks keeps its default. Texts may point into the table.
template <class Row>
Row row_at(const Table& table, std::size_t index) {
  Row row;
  const auto fill = [&]<class Value>(const char* name, const Value& member) {
    if (std::ranges::count(table.columns, name, &Column::name) == 0) return;
    auto& cell = const_cast<Value&>(member);  // A row lists its members only for reading.
    if constexpr (std::is_same_v<Value, double>) {
      cell = table.numbers(name)[index];
    } else if constexpr (std::is_same_v<Value, std::int64_t>) {
      cell = table.integers(name)[index];
    } else {
      cell = table.texts(name)[index];
    }
  };
  row.columns(fill);
  return row;
}

enum class Rules : std::uint8_t { primary, all };

template <class Row>
std::vector<Row> rows_of_slice(const Table& table, const SliceName& name,
                               Rules rules = Rules::primary) {
  const Column::Texts& populations = table.texts("population");
  const Column::Texts& groups = table.texts("group");
  const Column::Texts& periods = table.texts("period");
  std::vector<Row> rows;
  for (std::size_t at = 0; at < table.rows(); ++at) {
    if (groups[at] != name.group || periods[at] != name.period ||
        populations[at] != name.population)
      continue;
    Row row = row_at<Row>(table, at);
    if constexpr (requires { row.primary; }) {
      if (row.primary == 0 && rules == Rules::primary) break;
    }
    rows.push_back(std::move(row));
  }
  if (rows.empty()) throw InputError(fmt::format("The table {} has lost rows.", table.name));
  return rows;
}

}  // namespace

HeldResults HeldResults::analyze(const input::Origins& origins,
                                 const apps::AnalysisRequest& request, Watch& watch) {
  Resources resources = apps::resources_of(request.instructions);
  resources.stop = [&] { return watch.is_stopped(); };
  resources.progress = [&](std::string_view phase, double done) { watch.update(phase, done); };
  std::optional<apps::ResultWriter> writer;
  if (!request.instructions.out.empty()) writer.emplace(request.instructions);

  HeldResults held;
  Run& run = held.run_.emplace(Run{request.instructions});
  results::Summary summary(request.instructions.plan.confidence);
  const auto keep = [&](const TablePiece& piece) {
    if (writer) writer->add(piece);
    summary.add(piece);
    run.pieces.push_back(piece);
  };
  runtime::Team alone;
  const RunRecord record =
      pipeline::run_engine(origins, request.instructions.plan, resources, keep, alone);
  run.account = apps::account_of(request, summary, record, watch.seconds());
  if (writer) writer->publish(run.account);
  held.saved_ = {request.instructions.plan, run.account.notes.json, {}};
  return held;
}

HeldResults HeldResults::load(const std::filesystem::path& folder) {
  HeldResults held;
  held.saved_ = apps::read_saved_results(folder, [](std::string_view) { return true; });
  return held;
}

void HeldResults::save(const std::filesystem::path& out, bool force, const Watch& watch) const {
  if (!run_) throw std::logic_error("Loaded results are copied, not written.");
  plan::Instructions instructions = run_->instructions;
  instructions.out = out;
  instructions.force = force;
  apps::ResultWriter writer(instructions);
  for (const TablePiece& piece : run_->pieces) {
    watch.throw_if_stopped();
    writer.add(piece);
  }
  writer.publish(run_->account);
}

std::vector<std::string> HeldResults::table_names() const {
  std::set<std::string> names;
  for (const auto& [name, table] : saved_.tables) names.insert(name);
  if (run_) {
    for (const TablePiece& piece : run_->pieces) names.emplace(piece.table_name());
  }
  return {names.begin(), names.end()};
}

const Table& HeldResults::table(const std::string& name) {
  if (const auto made = saved_.tables.find(name); made != saved_.tables.end()) return made->second;
  Table table;
  for (const TablePiece& piece : run_ ? std::span(run_->pieces) : std::span<TablePiece>()) {
    if (piece.table_name() != name) continue;
    if (table.columns.empty()) {
      table = piece.table();
    } else {
      move_rows(piece.table(), table);
    }
  }
  if (table.columns.empty()) throw InputError(fmt::format("The results have no table {}.", name));
  return saved_.tables[name] = std::move(table);
}

std::vector<BinRow> HeldResults::bins_of(const SliceName& name) {
  return rows_of_slice<BinRow>(table(BinRow::kTable), name, Rules::all);
}

results::WholeArchive HeldResults::slice(const SliceName& name) {
  results::WholeArchive slice;
  slice.add(rows_of_slice<SliceRow>(table(SliceRow::kTable), name));
  slice.add(rows_of_slice<RuleRow>(table(RuleRow::kTable), name));
  slice.add(rows_of_slice<BinRow>(table(BinRow::kTable), name));
  slice.add(rows_of_slice<HistogramRow>(table(HistogramRow::kTable), name));
  return slice;
}

std::string HeldResults::diagram() {
  const nlohmann::json run = nlohmann::json::parse(saved_.run_json);
  RunRecord record;
  run.at("resampling").at("unit").get_to(record.cluster);
  const results::WholeArchive whole = slice({});
  const results::report::Diagram diagram(whole, saved_.plan.confidence);
  return diagram.svg_file(
      results::report::caption_text(whole, saved_.plan, record, run.at("locked").get<bool>()) +
      diagram.remark());
}

apps::StoredMaps HeldResults::maps() {
  for (const std::string& name : table_names()) {
    if (apps::is_table_of_maps(name)) table(name);
  }
  return apps::maps_of(saved_.plan, saved_.tables, "This analysis");
}

}  // namespace calsweep::python

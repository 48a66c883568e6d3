#include "apps/inspect/inspect.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "input/formats/hdf5/hdf5_source.hpp"
#include "input/formats/open_source.hpp"
#include "input/reshape/reshaper.hpp"
#include "input/source/folders.hpp"
#include "pipeline/run_engine.hpp"

namespace calsweep::apps {
namespace {

namespace fs = std::filesystem;

/// Files whose columns have the same names. The first stands for all.
struct FileKind {
  std::vector<fs::path> files;
  std::vector<TableSummary> tables;
};

input::Origins origins_of(std::span<const fs::path> files, const Plan& plan) {
  input::Origins origins = files;
  origins.question = plan.question;
  return origins;
}

std::vector<FileKind> kinds_of(std::span<const fs::path> files, const InputPlan& plan,
                               int threads) {
  const input::InputSettings settings(plan);
  std::vector<FileKind> kinds;
  std::vector<std::set<std::string>> names_of_kinds;
  for (const fs::path& file : files) {
    std::vector<input::SourcePointer> sources;
    if (input::is_hdf5(file)) {
      sources = input::open_hdf5_sources(file, settings);
    } else {
      sources.push_back(input::open_source(file, settings));
    }
    std::set<std::string> names;
    for (auto& source : sources) {
      source->find_every_column();
      source = input::with_partitions(std::move(source), file);
      for (const input::ColumnInfo& column : source->columns) names.insert(column.name);
    }
    const auto known = std::ranges::find(names_of_kinds, names);
    if (known != names_of_kinds.end()) {
      kinds[known - names_of_kinds.begin()].files.push_back(file);
      continue;
    }
    names_of_kinds.push_back(std::move(names));
    FileKind& kind = kinds.emplace_back(FileKind{{file}, {}});
    for (const auto& source : sources) kind.tables.push_back(summarize_table(*source, threads));
  }
  return kinds;
}

TableSummary reshaped_summary(std::span<const fs::path> files, const Plan& plan, int threads) {
  input::Reshaper reshaper(origins_of(files, plan), plan.input);
  return summarize_table(*reshaper.open_whole(0), threads);
}

/// Of the kinds that all others can be joined to, takes that with the most rows for the archive.
bool offer_join(std::span<const FileKind> kinds, const Plan& given, int threads,
                Inspection& found) {
  std::optional<std::pair<std::uint64_t, bool>> best;
  for (const FileKind& archive : kinds) {
    Plan plan = given;
    bool joins = archive.tables.size() == 1;
    for (const FileKind& other : kinds) {
      if (&other == &archive || !joins) continue;
      const std::string key =
          other.tables.size() == 1 ? join_key(archive.tables[0], other.tables[0]) : "";
      joins = !key.empty() && (plan.question.empty() || plan.question == key);
      plan.question = key;
      plan.input.questions.insert(plan.input.questions.end(), other.files.begin(),
                                  other.files.end());
    }
    const Columns columns = readable_columns(archive.tables[0]);
    if (!joins || columns.empty()) continue;
    const std::pair merit = {columns[0]->rows, !those(columns, holds_fractions).empty()};
    if (best && merit <= *best) continue;
    best = merit;
    const TableSummary joined = reshaped_summary(archive.files, plan, threads);
    found.archive = archive.files;
    found.given = plan;
    found.suggestion = suggest({&joined, 1}, plan);
  }
  return best.has_value();
}

/// Runs the plan with no bootstrap, and names the question if that finds one.
void try_plan(Inspection& found, Plan& plan, int threads) {
  Plan quick = plan;
  quick.replicates = 0;
  quick.sweep = "none";
  Resources resources;
  resources.device = "cpu";
  resources.threads = threads;
  try {
    runtime::Team alone;
    const RunRecord record = pipeline::run_engine(
        found.archive, quick, resources, [](const TablePiece&) {}, alone);
    if (record.found_question) plan.question = record.cluster;
    std::vector<std::string>& notes = found.suggestion.notes;
    notes.insert(notes.begin(), record.notices.begin(), record.notices.end());
  } catch (const InputError& error) {
    found.refusal = error.what();
  }
}

}  // namespace

Inspection inspect_files(std::span<const fs::path> files, const Plan& given, int threads) {
  Inspection found = {{}, {files.begin(), files.end()}, given, {}, {}};
  if (input::reshapes(given.input)) {
    found.tables = {reshaped_summary(files, given, threads)};
    found.suggestion = suggest(found.tables, given);
  } else {
    const std::vector<FileKind> kinds = kinds_of(files, given.input, threads);
    for (const FileKind& kind : kinds) {
      found.tables.insert(found.tables.end(), kind.tables.begin(), kind.tables.end());
    }
    const auto is_whole = [&](const FileKind& kind) {
      return suggest(kind.tables, given).plan.has_value();
    };
    if (kinds.size() == 1 || std::ranges::all_of(kinds, is_whole)) {
      found.suggestion = suggest(kinds[0].tables, given);
    } else if (!offer_join(kinds, given, threads, found)) {
      found.suggestion.notes.emplace_back(
          "The files have different columns, and it is not clear which of them joins the files. "
          "Pass --questions FILE and --question NAME.");
    }
  }
  if (found.archive.size() > 1 && found.suggestion.plan && input::partitions_of(files[0]).empty()) {
    found.suggestion.notes.emplace_back("If each file is a forecaster's, add --by source_file.");
  }
  if (std::optional<Plan>& plan = found.suggestion.plan) try_plan(found, *plan, threads);
  return found;
}

}  // namespace calsweep::apps

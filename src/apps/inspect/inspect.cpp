#include "apps/inspect/inspect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "core/printable.hpp"
#include "input/archive.hpp"
#include "input/formats/hdf5/hdf5_source.hpp"
#include "input/formats/open_source.hpp"
#include "input/reshape/reshaper.hpp"
#include "slicing/deadlines.hpp"
#include "slicing/slicer.hpp"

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
    for (const auto& source : sources) {
      source->find_every_column();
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

/// Takes the kind with the most rows that the others can be joined to for the archive.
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
    if (!joins) continue;
    const TableSummary joined = reshaped_summary(archive.files, plan, threads);
    Suggestion suggestion = suggest({&joined, 1}, plan);
    const std::pair merit = {archive.tables[0].columns[0].rows, has_forecasts(archive.tables[0])};
    if (best && merit <= *best) continue;
    best = merit;
    found.archive = archive.files;
    found.suggestion = std::move(suggestion);
    if (found.suggestion.is_complete) continue;
    std::string options = "--question " + shell_word(plan.question);
    for (const std::string& file : plan.input.questions)
      options += " --questions " + shell_word(file);
    found.suggestion.notes.insert(found.suggestion.notes.begin(),
                                  fmt::format("The files can be joined. Name only {}, and add {}.",
                                              shell_word(archive.files[0].string()), options));
  }
  return best.has_value();
}

/// Reads the files as analyze would. Returns its refusal, if there is one.
std::string try_plan(Inspection& found, const Plan& plan, int threads) {
  try {
    const input::Origins origins = origins_of(found.archive, plan);
    const std::vector<input::ListedColumn> columns = input::list_columns(origins, plan.input);
    const slicing::Slicer slicer(slicing::with_settled_deadline(plan, columns), columns);
    input::Archive archive(origins, slicer.input_plan(), slicer.extra_columns());
    input::ReadOptions options;
    options.threads = threads;
    std::vector<std::string>& notes = found.suggestion.notes;
    for (std::string& warning : archive.read(options, [](input::RowChunk&, int) {}).warnings) {
      if (std::ranges::count(notes, warning) == 0) notes.push_back(std::move(warning));
    }
    if (archive.cluster_column().empty() && plan.input.cluster.empty()) {
      notes.emplace_back(
          "There is no question column, so rows count as independent. If several rows forecast one "
          "event, name its column with --question.");
    }
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

/// A fault in the times is only a note, as few options need them.
void try_suggestion(Inspection& found, int threads) {
  const Plan& plan = found.suggestion.plan;
  if (!found.suggestion.has_times) {
    found.refusal = try_plan(found, plan, threads);
    return;
  }
  Plan with_times = plan;
  with_times.period = "year";
  const std::string refusal = try_plan(found, with_times, threads);
  if (refusal.empty()) return;
  found.refusal = try_plan(found, plan, threads);
  if (found.refusal.empty())
    found.suggestion.notes.push_back("With --period it would be refused: " + refusal);
}

}  // namespace

Inspection inspect_files(std::span<const fs::path> files, const Plan& given, int threads) {
  Inspection found = {{}, {files.begin(), files.end()}, {given}, {}};
  if (input::reshapes(given.input)) {
    found.tables = {reshaped_summary(files, given, threads)};
    found.suggestion = suggest(found.tables, given);
  } else {
    const std::vector<FileKind> kinds = kinds_of(files, given.input, threads);
    for (const FileKind& kind : kinds) {
      found.tables.insert(found.tables.end(), kind.tables.begin(), kind.tables.end());
    }
    const auto is_whole = [&](const FileKind& kind) {
      return suggest(kind.tables, given).is_complete;
    };
    if (kinds.size() == 1 || std::ranges::all_of(kinds, is_whole)) {
      found.suggestion = suggest(kinds[0].tables, given);
    } else if (!offer_join(kinds, given, threads, found)) {
      found.suggestion.notes.emplace_back(
          "The files have different columns, and none that they share has one row for each "
          "question. To join them all the same, pass --questions FILE and --question NAME.");
    }
  }
  if (found.archive.size() > 1) {
    found.suggestion.notes.emplace_back(
        "Only the first of the files with the same columns is listed. If each file is a "
        "forecaster's, add --by source_file.");
  }
  if (found.suggestion.is_complete) try_suggestion(found, threads);
  return found;
}

}  // namespace calsweep::apps

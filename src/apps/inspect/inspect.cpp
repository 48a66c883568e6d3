#include "apps/inspect/inspect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "apps/inspect/column_profile.hpp"
#include "apps/inspect/suggestion.hpp"
#include "core/words.hpp"
#include "input/archive.hpp"
#include "input/formats/hdf5/hdf5_source.hpp"
#include "input/formats/open_source.hpp"

namespace calsweep::apps {
namespace {

constexpr std::size_t kWidestMatrix = 8;  ///< Further columns of a matrix are not listed.
constexpr std::size_t kHashesInAll = 1 << 21;
constexpr std::size_t kMostHashes = 1 << 17;

/// Returns the error, if the columns cannot be read together.
std::string profile_columns(input::Source& source, std::span<const input::ColumnRequest> requests,
                            std::span<ColumnSummary* const> summaries,
                            const input::ReadOptions& options) {
  std::deque<ColumnProfile> profiles;
  for (const input::ColumnRequest& request : requests) {
    source.sample_column(request.column);
    profiles.emplace_back(source.columns[request.column],
                          std::min(kMostHashes, kHashesInAll / requests.size()));
  }
  try {
    source.select(requests);
    source.read(options, [&](const input::Batch& batch, int) {
      for (std::size_t at = 0; at < profiles.size(); ++at)
        profiles[at].add(batch.columns[at], batch.rows);
    });
  } catch (const InputError& error) {
    return error.what();
  }
  for (std::size_t at = 0; at < profiles.size(); ++at) profiles[at].summarize(*summaries[at]);
  return {};
}

TableSummary summarize_table(input::Source& source, const input::ReadOptions& options) {
  std::map<std::string, std::size_t> namesakes;
  for (const input::ColumnInfo& column : source.columns) ++namesakes[folded_name(column.name)];
  std::map<std::string, std::size_t> listed;
  std::deque<ColumnSummary> columns;
  std::vector<input::ColumnRequest> requests;
  std::vector<ColumnSummary*> readable;
  for (std::size_t at = 0; at < source.columns.size(); ++at) {
    const input::ColumnInfo& column = source.columns[at];
    const std::string folded = folded_name(column.name);
    const std::size_t shown = column.obstacle.empty() ? std::min(column.width, kWidestMatrix) : 1;
    for (std::size_t element = 0; element < shown; ++element) {
      ColumnSummary& summary = columns.emplace_back();
      const bool indexed = shown > 1 || namesakes[folded] > 1;
      summary.name = indexed ? fmt::format("{}[{}]", column.name, listed[folded]++) : column.name;
      summary.type =
          column.kind == input::ColumnKind::time && !source.is_text ? "time" : column.type;
      if (!column.obstacle.empty()) {
        summary.obstacle = fmt::format("{} {}", input::in_quotes(column.name), column.obstacle);
        continue;
      }
      requests.push_back({at, element});
      readable.push_back(&summary);
    }
  }
  const std::string error =
      requests.empty() ? "" : profile_columns(source, requests, readable, options);
  // The datasets of a group may differ in length, and one may be damaged while the rest are sound.
  for (std::size_t at = 0; !error.empty() && at < requests.size(); ++at) {
    readable[at]->obstacle =
        source.is_text ? error
                       : profile_columns(source, {&requests[at], 1}, {&readable[at], 1}, options);
  }
  return {source.table, {columns.begin(), columns.end()}};
}

/// Reads the file as analyze would, and returns its refusal if there is one.
std::string try_plan(const std::filesystem::path& file, const InputPlan& plan,
                     const input::ExtraColumns& extra, const input::ReadOptions& options,
                     std::vector<std::string>& notes) {
  try {
    const auto archive = input::open_archive({&file, 1}, plan, extra);
    notes = archive->read(options, [](input::RowChunk&, int) {}).warnings;
    if (archive->cluster_column().empty() && plan.cluster.empty()) {
      notes.emplace_back(
          "There is no question column, so rows count as independent. If several rows forecast one "
          "event, name its column with --cluster.");
    }
    return {};
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

Inspection inspect_file(const std::filesystem::path& file, const InputPlan& plan, int threads) {
  const input::InputSettings settings(plan);
  input::ReadOptions options;
  options.threads = threads;
  std::vector<std::unique_ptr<input::Source>> sources;
  if (input::is_hdf5(file)) {
    sources = input::open_hdf5_sources(file, settings);
  } else {
    sources.push_back(input::open_source(file, settings));
  }
  Inspection found;
  for (auto& source : sources) {
    source->find_every_column();
    found.tables.push_back(summarize_table(*source, options));
    source.reset();
  }
  found.plan = suggest_plan(found.tables, plan);

  // Times are read only under --period, so a fault in them is a note and no refusal.
  const auto is_time = [&](const ColumnSummary& column) {
    return folded_name(column.name) == folded_name(found.plan.time);
  };
  const bool has_time = std::ranges::any_of(found.tables, [&](const TableSummary& table) {
    return std::ranges::any_of(table.columns, is_time);
  });
  const input::ExtraColumns times = {{}, std::vector(has_time ? 1 : 0, found.plan.time), {}};
  const std::string with_times = try_plan(file, found.plan, times, options, found.notes);
  if (with_times.empty()) return found;
  found.refusal = has_time ? try_plan(file, found.plan, {}, options, found.notes) : with_times;
  if (found.refusal.empty())
    found.notes.push_back("With --period it would be refused: " + with_times);
  return found;
}

}  // namespace calsweep::apps

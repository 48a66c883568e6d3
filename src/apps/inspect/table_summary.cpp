#include "apps/inspect/table_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "apps/inspect/column_profile.hpp"
#include "core/words.hpp"
#include "input/decode/labels.hpp"

namespace calsweep::apps {
namespace {

constexpr std::size_t kWidestMatrix = 32;  ///< Further columns of a matrix are not listed.
constexpr std::size_t kHashesInAll = 1 << 21;
constexpr std::size_t kMostHashes = 1 << 17;

constexpr std::size_t kSampleRows = 20'000;
constexpr std::size_t kSampleCells = 1'000'000;
constexpr std::size_t kSampledBytes = 400;  ///< Of a label. A longer one ends in its hash.

/// The first rows of the selected columns.
void take_sample(input::Source& source, std::span<const input::ColumnRequest> requests,
                 std::span<ColumnSummary* const> summaries) {
  struct Enough {};
  const std::size_t most = std::min(kSampleRows, kSampleCells / source.columns.size());
  input::ReadOptions few;
  few.chunk_rows = 1000;
  const auto take = [&](const input::ColumnBatch& batch, int) {
    for (std::size_t at = 0; at < requests.size(); ++at) {
      const input::ColumnInfo& column = source.columns[requests[at].column];
      ColumnSummary& summary = *summaries[at];
      for (std::size_t row = 0; row < batch.rows && summary.sample.size() < most; ++row) {
        const std::string whole = input::label_at(batch.columns[at], row, column);
        std::string& label = summary.sample.emplace_back(trimmed(whole).substr(0, kSampledBytes));
        if (whole.size() > kSampledBytes) label += std::to_string(input::hash_label(whole));
        if (is_missing_text(label)) label.clear();
        summary.numbers.push_back(
            input::outcome_number(label, column.mark).value_or(input::kNoNumber));
      }
    }
    if (summaries[0]->sample.size() == most) throw Enough();
  };
  try {
    source.read(few, take);
  } catch (const Enough&) {
  }
}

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
    source.read(options, [&](const input::ColumnBatch& batch, int) {
      for (std::size_t at = 0; at < profiles.size(); ++at)
        profiles[at].add(batch.columns[at], batch.rows);
    });
  } catch (const InputError& error) {
    return error.what();
  }
  for (std::size_t at = 0; at < profiles.size(); ++at) profiles[at].summarize(*summaries[at]);
  take_sample(source, requests, summaries);
  return {};
}

}  // namespace

TableSummary summarize_table(input::Source& source, int threads) {
  input::ReadOptions options;
  options.threads = threads;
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
  return {source.name, source.table, {columns.begin(), columns.end()}};
}

}  // namespace calsweep::apps

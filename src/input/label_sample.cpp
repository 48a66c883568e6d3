#include "input/label_sample.hpp"

#include <algorithm>

#include "input/decode/labels.hpp"
#include "input/decode/row_decoder.hpp"
#include "input/reshape/reshaper.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kSampleRows = 1 << 16;
constexpr std::size_t kSampledFiles = 8;
constexpr std::size_t kSampledColumns = 24;
constexpr std::size_t kReaderBytes = 48 << 20;

struct EnoughRows {};

/// Adds the columns that can be read beside those of `requests`, in little memory.
void add_readable_columns(Source& source, std::vector<ColumnRequest>& requests) {
  const std::size_t most = requests.size() + kSampledColumns;
  for (std::size_t at = 0; at < source.columns.size() && requests.size() < most; ++at) {
    const ColumnInfo& column = source.columns[at];
    const bool is_known = std::ranges::count(requests, at, &ColumnRequest::column) > 0;
    if (is_known || !column.obstacle.empty() || column.width != 1 || column.name.empty()) continue;
    requests.push_back({at});
    try {
      if (source.select(requests).fixed_bytes > kReaderBytes) requests.pop_back();
    } catch (const InputError&) {
      requests.pop_back();
    }
  }
}

void add_rows(Source& source, const InputSettings& settings, std::size_t rows,
              LabelSample& sample) {
  const std::vector<ColumnUse> uses = column_uses(settings.plan, "", {});
  std::vector<ColumnRequest> requests = column_requests(source, uses);
  add_readable_columns(source, requests);
  if (requests.size() == uses.size()) return;
  source.select(requests);
  RowDecoder decoder(settings, uses);
  decoder.start_file(source, 0, requests);
  ReadOptions options;
  options.chunk_rows = 1 << 13;
  const std::uint64_t no_label = hash_label("");
  std::vector<std::uint64_t> hashes;
  source.read(options, [&](const ColumnBatch& batch, int) {
    const RowChunk* chunk = decoder.decode(batch);
    const std::size_t taken = chunk != nullptr ? std::min(rows, batch.rows) : 0;
    hashes.resize(batch.rows);
    for (std::size_t at = uses.size(); at < requests.size() && taken > 0; ++at) {
      const ColumnInfo& column = source.columns[requests[at].column];
      hash_labels(batch.columns[at], column, hashes);
      std::vector<LabelledForecast>& labelled = sample[column.name];
      for (std::size_t row = 0; row < taken; ++row) {
        if (!is_resolved(chunk->keys[row]) || hashes[row] == no_label) continue;
        labelled.push_back({hashes[row], chunk->keys[row]});
      }
    }
    if ((rows -= std::min(rows, batch.rows)) == 0) throw EnoughRows();
  });
}

void add_start_of(Reshaper& reshaper, std::size_t table, std::size_t rows, LabelSample& sample) {
  try {
    add_rows(*reshaper.open(table, {}), reshaper.settings(), rows, sample);
  } catch (const EnoughRows&) {
  } catch (const InputError&) {
  }
}

}  // namespace

LabelSample sample_labels(const Origins& origins, const InputPlan& plan) {
  LabelSample sample;
  const std::size_t tables = std::min(origins.forecasts.size(), kSampledFiles);
  Reshaper reshaper(origins, plan);
  for (std::size_t table = 0; table < tables; ++table) {
    add_start_of(reshaper, table, kSampleRows / tables, sample);
  }
  return sample;
}

}  // namespace calsweep::input

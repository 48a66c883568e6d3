#include "apps/import/archive_chunks.hpp"

#include <algorithm>
#include <utility>

#include "input/formats/hdf5/library.hpp"
#include "results/files/chunk_filters.hpp"

namespace calsweep::apps {
namespace {

constexpr std::size_t kMostChunkRows = 1 << 15;
constexpr std::size_t kMostChunkBytes = 8 << 20;  ///< Of all columns together.

runtime::Hdf5Handle stored_type(StoredAs type, std::size_t longest) {
  if (type == StoredAs::text) return results::hdf5_text_type(longest);
  if (type == StoredAs::long_text) return results::hdf5_text_type(H5T_VARIABLE);
  return runtime::Hdf5Handle(
      H5Tcopy(type == StoredAs::number ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64));
}

void add_attributes(results::Hdf5Writer& file, hid_t dataset, StoredAs type, Meaning meaning,
                    const Survey& survey) {
  if (type == StoredAs::time) file.add_attribute(dataset, "units", "microseconds since 1970-01-01");
  if (type == StoredAs::time || (type == StoredAs::integer && survey.gaps)) {
    file.add_attribute(dataset, "_FillValue", input::kNoInteger);
  }
  if (type == StoredAs::number && meaning == Meaning::other && survey.label_places() > 0) {
    file.add_attribute(dataset, "label_places", survey.label_places());
  }
  if (type >= StoredAs::text && survey.decimal_comma != survey.decimal_point) {
    file.add_attribute(dataset, "decimal_mark", survey.decimal_comma ? "comma" : "point");
  }
}

}  // namespace

ArchiveChunks::ArchiveChunks(results::Hdf5Writer& file, std::span<const MergedColumn> columns,
                             std::span<const Survey> surveys, std::uint64_t rows)
    : file_(file), rows_(rows), spare_bytes_(columns.size()) {
  std::size_t row_bytes = 0;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const StoredAs type = surveys[at].choose(columns[at].meaning);
    const std::size_t width =
        type == StoredAs::text ? std::max<std::size_t>(1, surveys[at].longest) : 8;
    datasets_.push_back({type, width, {}});
    row_bytes +=
        type == StoredAs::long_text ? sizeof(std::string) + surveys[at].bytes / rows : width;
  }
  chunk_rows_ = std::clamp<std::size_t>(kMostChunkBytes / std::max<std::size_t>(1, row_bytes), 1,
                                        std::min<std::uint64_t>(kMostChunkRows, rows));
  for (std::size_t at = 0; at < columns.size(); ++at) {
    auto& [type, width, id] = datasets_[at];
    id = file.add_dataset(
        file.root(), columns[at].name, stored_type(type, width).get(),
        {rows, chunk_rows_, type == StoredAs::long_text ? 0 : results::kGzipLevel});
    add_attributes(file, id.get(), type, columns[at].meaning, surveys[at]);
  }
}

bool ArchiveChunks::put(std::uint64_t first_row, std::span<const ColumnCells> columns) {
  const std::size_t rows = columns[0].cells.size();
  for (std::size_t done = 0, count = 0; done < rows; done += count) {
    const std::size_t offset = (first_row + done) % chunk_rows_;
    count = std::min(rows - done, chunk_rows_ - offset);
    Chunk& chunk = chunk_at((first_row + done) / chunk_rows_);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const Cells cells = columns[at].cells.subspan(done, count);
      const Dataset& dataset = datasets_[at];
      if (dataset.type == StoredAs::long_text) {
        std::ranges::copy(cells, &chunk.long_texts[at][offset]);
      } else if (!encode_cells(cells, columns[at].reading, dataset.type, dataset.width,
                               &chunk.bytes[at][offset * dataset.width])) {
        return false;
      }
    }
    count_filled(chunk, count);
  }
  return true;
}

ArchiveChunks::Chunk& ArchiveChunks::chunk_at(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  Chunk& chunk = chunks_[number];
  if (chunk.rows > 0) return chunk;
  chunk.rows = std::min<std::uint64_t>(chunk_rows_, rows_ - number * chunk_rows_);
  for (const Dataset& dataset : datasets_) {
    const bool is_long = dataset.type == StoredAs::long_text;
    std::vector<std::vector<std::byte>>& spare = spare_bytes_[chunk.bytes.size()];
    if (spare.empty()) spare.emplace_back();
    chunk.bytes.push_back(std::move(spare.back()));
    spare.pop_back();
    chunk.bytes.back().assign(is_long ? 0 : chunk.rows * dataset.width, std::byte{0});
    chunk.long_texts.emplace_back(is_long ? chunk.rows : 0);
  }
  return chunk;
}

/// The worker that completes a chunk compresses it, and writes all that are then due.
void ArchiveChunks::count_filled(Chunk& chunk, std::size_t rows) {
  std::unique_lock lock(mutex_);
  chunk.filled += rows;
  if (chunk.filled < chunk.rows) return;
  lock.unlock();
  for (std::size_t at = 0; at < datasets_.size(); ++at) {
    if (datasets_[at].type == StoredAs::long_text) continue;
    results::shuffle_and_deflate(chunk.bytes[at], datasets_[at].width, chunk_rows_);
  }
  lock.lock();
  for (std::size_t at = 0; at < datasets_.size(); ++at) {
    std::vector<std::byte> compressed = chunk.bytes[at];
    spare_bytes_[at].push_back(std::exchange(chunk.bytes[at], std::move(compressed)));
  }
  chunk.compressed = true;
  while (chunks_.contains(written_) && chunks_[written_].compressed) {
    write(chunks_[written_], written_ * chunk_rows_);
    chunks_.erase(written_++);
  }
}

void ArchiveChunks::write(const Chunk& chunk, std::uint64_t first_row) {
  const input::Hdf5Lock lock;  // Workers may be reading the archive that is appended to.
  for (std::size_t at = 0; at < datasets_.size(); ++at) {
    if (datasets_[at].type != StoredAs::long_text) {
      file_.write_filtered_chunk(dataset(at), first_row, chunk.bytes[at]);
      continue;
    }
    std::vector<const char*> texts(chunk.rows);
    std::ranges::transform(chunk.long_texts[at], texts.begin(),
                           [](const auto& text) { return text.c_str(); });
    file_.write_rows(dataset(at), first_row, texts.size(), texts.data());
  }
}

bool ArchiveChunks::finish() {
  for (Dataset& dataset : datasets_) file_.close(dataset.id);
  return written_ * chunk_rows_ >= rows_;
}

}  // namespace calsweep::apps

#include "engine/clusters/large_buckets.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "kernels/shared/row_runs.hpp"
#include "runtime/spill_file.hpp"

namespace calsweep::engine {
namespace {

using kernels::Piece;

/// A cluster's hash, and a question's if questions must stay whole.
using Place = std::pair<std::uint64_t, std::uint64_t>;

/// The rows from one place up to the next range's.
struct PlaceRange {
  Place first;
  bool is_large = false;  ///< Then all are of one cluster.
  std::uint64_t rows = 0, offset = 0;
};

/// A range is given so many of the sampled rows, which stand for half of a shard.
constexpr std::size_t kSampledInRange = 64;

std::vector<PlaceRange> ranges_of(std::vector<Place> sample) {
  std::ranges::sort(sample);
  std::vector<PlaceRange> ranges(1);
  std::size_t in_range = 0;
  for (auto first = sample.begin(), end = first; first != sample.end(); first = end) {
    const std::uint64_t cluster = first->first;
    end = std::ranges::upper_bound(sample, cluster, {}, &Place::first);
    const auto size = static_cast<std::size_t>(end - first);
    if (size < kSampledInRange / 2) {
      if ((in_range += size) <= kSampledInRange) continue;
      ranges.push_back({{cluster, 0}});
      in_range = size;
      continue;
    }
    ranges.push_back({{cluster, 0}, true});
    for (std::size_t at = kSampledInRange; at < size; at += kSampledInRange) {
      if (first[at] != ranges.back().first) ranges.push_back({first[at], true});
    }
    if (cluster + 1 != 0) ranges.push_back({{cluster + 1, 0}});
    in_range = 0;
  }
  return ranges;
}

class BucketCutter {
 public:
  BucketCutter(const kernels::ClusterShard& whole, bool whole_questions, const Host& host)
      : whole_(whole),
        stride_(whole.format.words()),
        whole_questions_(whole_questions),
        file_(host.spill_folder) {}

  /// The rows are read three times: to choose the ranges, to count them, and to write them in turn.
  void deal(std::uint64_t most_rows, std::size_t buffered_rows) {
    std::vector<Place> sample;
    std::minstd_rand random;  // NOLINT(cert-msc51-cpp): no table depends on the sample.
    std::geometric_distribution<std::uint64_t> skip(
        std::min(0.5, 2.0 * kSampledInRange / static_cast<double>(most_rows)));
    for_each_row([&, left = skip(random)](const Row& row) mutable {
      if (left-- > 0) return;
      sample.push_back(place_of(row));
      left = skip(random);
    });
    ranges_ = ranges_of(std::move(sample));
    for_each_row([&](const Row& row) { ++ranges_[range_of(row)].rows; });
    for (PlaceRange& range : ranges_) range.offset = file_.reserve(bytes(range.rows));
    write_rows(buffered_rows / ranges_.size() + 1);
    std::erase_if(ranges_, [](const PlaceRange& range) { return range.rows == 0; });
  }

  void for_each_shard(std::uint64_t most_rows,
                      const std::function<void(kernels::ClusterShard)>& take) const {
    for (std::size_t at = 0; at < ranges_.size(); ++at) {
      const PlaceRange& range = ranges_[at];
      const bool goes_on = at + 1 < ranges_.size() && ranges_[at + 1].is_large &&
                           ranges_[at + 1].first.first == range.first.first;
      const std::uint64_t step = range.is_large && !whole_questions_ ? most_rows : range.rows;
      for (std::uint64_t first = 0; first < range.rows; first += step) {
        const std::uint64_t rows = std::min(step, range.rows - first);
        const Piece piece = !range.is_large                        ? Piece::whole
                            : goes_on || first + rows < range.rows ? Piece::open
                                                                   : Piece::last;
        take({whole_.format,
              {rows},
              [&](std::size_t, const auto& use) { read(range.offset + bytes(first), rows, use); },
              piece});
      }
    }
  }

 private:
  void for_each_row(auto visit) const {
    whole_.read(0, [&](kernels::Shard::Words words) {
      kernels::for_each_row(words, whole_.format, std::ref(visit));
    });
  }
  [[nodiscard]] Place place_of(const Row& row) const {
    return {row.cluster, whole_questions_ && whole_.format.question ? row.question : 0};
  }
  [[nodiscard]] std::size_t range_of(const Row& row) const {
    return std::ranges::upper_bound(ranges_, place_of(row), {}, &PlaceRange::first) -
           ranges_.begin() - 1;
  }
  [[nodiscard]] std::uint64_t bytes(std::uint64_t rows) const {
    return rows * stride_ * sizeof(std::uint32_t);
  }

  /// Each range has a buffer of so many rows.
  void write_rows(std::size_t buffered) {
    std::vector<std::uint32_t> buffers(ranges_.size() * buffered * stride_);
    std::vector<std::uint64_t> taken(ranges_.size());
    for_each_row([&](const Row& row) {
      const std::size_t range = range_of(row);
      std::uint32_t* buffer = &buffers[range * buffered * stride_];
      const std::size_t held = taken[range]++ % buffered + 1;
      whole_.format.write(row, buffer + (held - 1) * stride_);
      if (held < buffered && taken[range] < ranges_[range].rows) return;
      const std::span<const std::byte> full = std::as_bytes(std::span(buffer, held * stride_));
      file_.write(ranges_[range].offset + bytes(taken[range] - held), {&full, 1});
    });
  }

  void read(std::uint64_t offset, std::uint64_t rows,
            const kernels::ClusterShard::Take& use) const {
    constexpr std::uint64_t kRowsInRead = 4096;
    std::vector<std::uint32_t> words;
    for (std::uint64_t first = 0; first < rows; first += kRowsInRead) {
      words.resize(std::min(kRowsInRead, rows - first) * stride_);
      file_.read(offset + bytes(first), std::as_writable_bytes(std::span(words)));
      use(words);
    }
  }

  const kernels::ClusterShard& whole_;
  std::size_t stride_;
  bool whole_questions_;
  runtime::SpillFile file_;
  std::vector<PlaceRange> ranges_;
};

}  // namespace

void cut_large_bucket(const kernels::ClusterShard& whole, std::uint64_t most_rows,
                      bool whole_questions, const Host& host,
                      const std::function<void(kernels::ClusterShard)>& take) {
  BucketCutter cutter(whole, whole_questions, host);
  cutter.deal(most_rows, host.budget.piece_keys);
  cutter.for_each_shard(most_rows, take);
}

}  // namespace calsweep::engine

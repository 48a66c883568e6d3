// A column's range, gaps and distinct values, in bounded memory.
#pragma once

#include <cstdint>
#include <limits>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "apps/inspect/table_summary.hpp"
#include "input/source/column.hpp"

namespace calsweep::apps {

/// Exact up to `capacity` hashes. Beyond, it keeps those below a ceiling that halves as needed.
class DistinctCounter {
 public:
  explicit DistinctCounter(std::size_t capacity) : capacity_(capacity) {}

  void add(std::span<const std::uint64_t> hashes);
  [[nodiscard]] std::uint64_t count();
  [[nodiscard]] bool is_exact() const { return halvings_ == 0; }

 private:
  void compact();

  std::size_t capacity_;
  int halvings_ = 0;
  std::vector<std::uint64_t> kept_;
};

template <class Value>
struct Extremes {
  std::uint64_t count = 0;
  Value least{};
  Value greatest{};

  template <class Other>
  void add(const Other& low, const Other& high, std::uint64_t values) {
    if (values == 0) return;
    if (count == 0 || low < least) least = low;
    if (count == 0 || high > greatest) greatest = high;
    count += values;
  }
  template <class Other>
  void merge(const Extremes<Other>& other) {
    add(other.least, other.greatest, other.count);
  }
};

class ColumnProfile {
 public:
  ColumnProfile(const input::ColumnInfo& column, std::size_t capacity)
      : column_(column), distinct_(capacity) {}

  /// Safe to call from many workers.
  void add(const input::Values& values, std::size_t rows);
  void summarize(ColumnSummary& summary);

 private:
  const input::ColumnInfo& column_;
  std::mutex mutex_;
  std::uint64_t rows_ = 0;
  DistinctCounter distinct_;
  Extremes<double> numbers_;
  Extremes<std::int64_t> integers_;
  Extremes<Time> times_;
  Extremes<std::string> texts_;
  std::uint64_t gap_words_ = 0;
  std::set<std::uint64_t> gap_spellings_;  ///< Their hashes.
  std::uint64_t truths_ = 0;
};

}  // namespace calsweep::apps

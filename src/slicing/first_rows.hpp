// The population of --first: each question's earliest rows, for each group and side. Those times
// are found by a read of their own, since no row can be classified until they are known.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "input/decode/row_chunk.hpp"

namespace calsweep::slicing {

inline constexpr const char* kFirstPopulation = "first@v1";

/// A hash table.
class EarliestTimes {
 public:
  void add(std::uint64_t series, Time time);
  void add(const EarliestTimes& more);
  /// kNoTime if there is none.
  [[nodiscard]] Time of(std::uint64_t series) const { return slots_[place_of(series)].time; }
  [[nodiscard]] std::uint64_t bytes() const { return slots_.size() * sizeof(Slot); }

  void members(auto& visit) { visit(slots_, size_); }

 private:
  struct Slot {
    std::uint64_t series = 0;
    Time time = kNoTime;
  };
  [[nodiscard]] std::size_t place_of(std::uint64_t series) const;

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  std::size_t size_ = 0;
};

struct FirstRows {
  /// Places in a chunk. With no column of questions, the clusters are the questions.
  std::optional<std::size_t> question;
  std::vector<std::size_t> groups;
  std::size_t time = 0;
  EarliestTimes earliest = {};

  /// Adds the chunk's forecasts to `times`.
  void note(const input::RowChunk& chunk, EarliestTimes& times) const;
  /// 1 for a row at its series' time in `earliest`, and otherwise 0.
  [[nodiscard]] std::vector<std::uint32_t> select(const input::RowChunk& chunk) const;

 private:
  [[nodiscard]] std::vector<std::uint64_t> series_of(const input::RowChunk& chunk) const;
};

}  // namespace calsweep::slicing

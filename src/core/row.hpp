// A forecast as the engine keeps it.
#pragma once

#include <cstdint>

#include "core/forecast_key.hpp"
#include "core/portable_math.hpp"
#include "core/time.hpp"

namespace calsweep::inline core {

/// Rows that no slice tells apart form an atom.
using AtomId = std::uint32_t;

struct Row {
  ForecastKey key = 0;
  AtomId atom = 0;
  std::uint64_t cluster = 0;   ///< The hash of its label.
  std::uint64_t question = 0;  ///< The same. It is the cluster's, unless the format holds it.
  Time time = kNoTime;
  Time deadline = kNoTime;  ///< It is the time, unless the format holds it.
  double weight = 1;
  ForecastKey baseline = kMissingKey;  ///< With the outcome "no".
  std::uint64_t marks = 0;             ///< The number of its value in each column of --search.
};

/// Which members of a row are stored, as 32-bit words. A member that is left out costs nothing.
struct RowFormat {
  bool atom = false;
  bool cluster = false;
  bool question = false;
  bool time = false;
  bool deadline = false;
  bool weight = false;
  bool baseline = false;
  bool marks = false;

  bool operator==(const RowFormat&) const = default;

  [[nodiscard]] CALSWEEP_HOST_DEVICE constexpr std::uint32_t words() const {
    return 1 + (atom ? 1 : 0) + (cluster ? 2 : 0) + (question ? 2 : 0) + (time ? 2 : 0) +
           (deadline ? 2 : 0) + (weight ? 2 : 0) + (baseline ? 1 : 0) + (marks ? 2 : 0);
  }

  /// The members after the cluster, which comes first.
  [[nodiscard]] CALSWEEP_HOST_DEVICE constexpr RowFormat without_cluster() const {
    RowFormat rest = *this;
    rest.cluster = false;
    return rest;
  }

  CALSWEEP_HOST_DEVICE void write(const Row& row, std::uint32_t* words) const {
    const auto put = [&](std::uint64_t value) {
      memcpy(words, &value, sizeof value);
      words += 2;
    };
    if (cluster) put(row.cluster);
    *words++ = row.key;
    if (atom) *words++ = row.atom;
    if (question) put(row.question);
    if (time) put(static_cast<std::uint64_t>(row.time));
    if (deadline) put(static_cast<std::uint64_t>(row.deadline));
    if (weight) put(same_bits<std::uint64_t>(row.weight));
    if (marks) put(row.marks);
    if (baseline) *words = row.baseline;
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE Row read(const std::uint32_t* words) const {
    const auto take = [&] {
      words += 2;
      return std::uint64_t{words[-1]} << 32 | words[-2];
    };
    Row row;
    if (cluster) row.cluster = take();
    row.key = *words++;
    if (atom) row.atom = *words++;
    row.question = question ? take() : row.cluster;
    if (time) row.time = static_cast<Time>(take());
    row.deadline = deadline ? static_cast<Time>(take()) : row.time;
    if (weight) row.weight = same_bits<double>(take());
    if (marks) row.marks = take();
    if (baseline) row.baseline = *words;
    return row;
  }
};

/// Equal forecasts of one atom.
struct CountedKey {
  AtomId atom = 0;
  ForecastKey key = kInvalidKey;
  std::uint64_t count = 0;
};

}  // namespace calsweep::inline core

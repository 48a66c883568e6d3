// The processes that share a job. This class is a team of one; MPI's overrides it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/packing.hpp"

namespace calsweep::runtime {

/// Every rank makes the same calls in the same order, from the thread that began the analysis.
class Team {
 public:
  virtual ~Team() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  /// How many ranks share this rank's node, and its place among them.
  [[nodiscard]] virtual int local_size() const { return 1; }
  [[nodiscard]] virtual int local_rank() const { return 0; }
  [[nodiscard]] virtual int ranks_on_these_cpus() const { return 1; }
  [[nodiscard]] virtual std::uint64_t bytes_sent() const { return 0; }

  /// Sends one message to each rank, and returns one from each.
  virtual std::vector<Bytes> exchange(std::vector<Bytes> messages) { return messages; }
  /// Every rank's message, by rank.
  virtual std::vector<Bytes> gather(Bytes message) { return {std::move(message)}; }
  /// Replaces each value with its sum over the ranks.
  virtual void sum(std::span<std::uint64_t> /*values*/) {}
  /// Sums `values`, which are equal shares one after another, and returns this rank's share.
  virtual std::vector<std::int64_t> sum_shares(std::span<const std::int64_t> values) {
    return {values.begin(), values.end()};
  }
  /// Fills in the other ranks' equal shares of `bytes`.
  virtual void fill_shares(std::span<std::byte> /*bytes*/) {}

  /// `sum` for a type that holds nothing but 64-bit counters.
  template <class T>
  void sum_counters(std::vector<T>& values) {
    sum({reinterpret_cast<std::uint64_t*>(values.data()), values.size() * (sizeof(T) / 8)});
  }

  /// Every rank's value, by rank.
  template <class T>
  std::vector<T> gather_values(const T& value) {
    std::vector<T> values;
    for (const Bytes& bytes : gather(pack(value))) values.push_back(unpack<T>(bytes));
    return values;
  }

  [[nodiscard]] int owner(std::size_t bucket) const { return static_cast<int>(bucket % size()); }
};

}  // namespace calsweep::runtime

// Under --classes: sums of the scores of whole distributions, which the stored rows do not keep.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "core/row.hpp"
#include "input/decode/row_chunk.hpp"

namespace calsweep::engine {

/// The log loss is summed at these logarithms of 1 / temperature, and is smooth between them.
struct TemperatureNodes {
  static constexpr std::size_t kCount = 24;
  static constexpr double kReach = 2.302585092994046;  ///< Temperatures from 0.1 to 10.
  /// Chebyshev's points, from kReach to -kReach.
  static const std::array<double, kCount>& places();
};

/// Weighted sums over some distributions.
struct ClassTotals {
  double weight = 0, brier = 0, log_loss = 0;
  std::array<double, TemperatureNodes::kCount> tempered = {};
};

class ClassSums {
 public:
  /// To judge temperatures, clusters are dealt into so many groups.
  static constexpr std::size_t kGroups = 40;

  ClassSums() = default;
  explicit ClassSums(bool with_temperatures) : with_temperatures_(with_temperatures) {}

  /// The chunk's resolved rows. With no atoms, all are of atom 0.
  void add(const input::RowChunk& chunk, std::span<const AtomId> atoms);
  /// The other's atoms get new numbers, if any are given.
  void add(const ClassSums& other, std::span<const AtomId> new_atoms = {});

  [[nodiscard]] bool has_temperatures() const { return with_temperatures_; }
  [[nodiscard]] bool empty() const { return parts_.empty(); }
  [[nodiscard]] std::uint64_t bytes() const;
  /// One for each group, or one in all if there are no temperatures.
  [[nodiscard]] std::vector<ClassTotals> of(std::span<const AtomId> atoms) const;

  void members(auto& visit) { visit(with_temperatures_, parts_); }

 private:
  /// Integers, so that no order of the rows matters. Weights of a like size share them.
  struct Part {
    AtomId atom = 0;
    std::int32_t exponent = 0;
    std::vector<Int128> sums;  ///< [group][term]

    void members(auto& visit) { visit(atom, exponent, sums); }
  };

  [[nodiscard]] std::size_t terms() const {
    return 3 + (with_temperatures_ ? TemperatureNodes::kCount : 0);
  }
  [[nodiscard]] std::size_t groups() const { return with_temperatures_ ? kGroups : 1; }
  std::span<Int128> sums_for(AtomId atom, std::int32_t exponent);
  void score(const input::Distribution& distribution);

  bool with_temperatures_ = false;
  std::vector<Part> parts_;
  std::map<std::pair<AtomId, std::int32_t>, std::size_t> places_;
  std::vector<double> scores_, logits_, powers_;  ///< Of the last distribution.
};

}  // namespace calsweep::engine

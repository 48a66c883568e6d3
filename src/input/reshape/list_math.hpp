// Sums over long lists of numbers, among which NaN is a gap. They have the same bits on any
// processor.
#pragma once

#include <cstddef>
#include <span>

namespace calsweep::input {

struct ListSums {
  double sum, squares, least, greatest;
  std::size_t given;
};
ListSums sums_of(std::span<const double> values);

/// Of the first value that equals `wanted`, which must be there.
std::size_t place_of(std::span<const double> values, double wanted);

/// Sets `out`, which may be `values`, to exp(factor (value - offset)), and returns its sum.
double exponentials(std::span<const double> values, double factor, double offset,
                    std::span<double> out);

/// The logarithms of probabilities: minus infinity for 0.
void logarithms(std::span<const double> values, std::span<double> out);

}  // namespace calsweep::input

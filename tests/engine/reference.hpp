// A plain serial calculation of the tables from their definitions, row by row. It shares no code
// with the kernels.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sample.hpp"

namespace calsweep::test::reference {

/// Columns by name.
using Figures = std::map<std::string, std::vector<double>>;

struct Row {
  std::int64_t tick;
  int outcome;
  std::int64_t question;

  [[nodiscard]] double p() const { return static_cast<double>(tick) / 1e9; }
};
/// In order of probability.
std::vector<Row> rows_of(const Sample& sample, bool resolved);

/// A question's Poisson(1) weight.
int weight(std::uint64_t seed, std::int64_t question, int replicate);

struct Binned {
  Figures bins;
  Figures rule;
};
/// `kind` is width, quantile, distinct or isotonic. Resamples by question.
Binned bin(const Sample& sample, const std::string& kind, int count, bool left, const Plan& plan);

/// The slice's figures that need no bins and no replicates.
Figures slice(const Sample& sample);
/// The isotonic fit at each resolved row.
std::vector<double> isotonic_fit(const std::vector<Row>& rows);
/// The mean size of the residuals, smoothed at that width.
double smoothed_error(const Sample& sample, double width);

}  // namespace calsweep::test::reference

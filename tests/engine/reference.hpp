// A plain serial calculation of the tables from their definitions, row by row. It shares no code
// with the kernels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sample.hpp"

namespace calsweep::test::reference {

/// With fewer, there are no score intervals and no P-values.
inline constexpr std::size_t kLeastClusters = 10;

/// Columns by name.
using Figures = std::map<std::string, std::vector<double>>;

/// Some rows of a table.
struct Rows {
  Figures numbers;
  std::map<std::string, std::vector<std::string>> texts;

  void add(const std::map<std::string, double>& values) {
    for (const auto& [column, value] : values) numbers[column].push_back(value);
  }
  void blank(const std::vector<std::string>& columns) {
    for (const std::string& column : columns) std::ranges::fill(numbers[column], NAN);
  }
};

struct Row {
  std::int64_t tick;
  int outcome;
  std::int64_t question;

  [[nodiscard]] double p() const { return static_cast<double>(tick) / 1e9; }
};
/// In order of probability.
std::vector<Row> rows_of(const Sample& sample, bool resolved);

/// A question's weight in a replicate.
int weight(std::uint64_t seed, std::int64_t question, int replicate);
/// The noise of variance 1 for a rule's bin. Empty bins are not numbered.
double noise(std::uint64_t seed, std::uint64_t bin, std::uint64_t replicate);

struct Rule {
  std::string kind;  ///< width, quantile, edges, distinct or isotonic.
  int count = 0;
  bool left = false;
  std::vector<double> given = {};  ///< The inner edges of `edges`.

  [[nodiscard]] std::string name() const;
};

/// The first rule is the primary, and the others are the sweep.
Plan plan_of(const std::vector<Rule>& rules);

/// A rule's edges for a slice's resolved rows.
struct Edges {
  std::vector<std::int64_t> inner;
  bool left;

  Edges(const Rule& rule, const std::vector<Row>& rows);
  [[nodiscard]] std::size_t bin_of(const Row& row) const;
};

struct Binned {
  Rows bins;
  Rows rule;
  double tied = 0;  ///< The share of replicates whose D is the ECE, up to rounding.
};
/// A rule's rows in `bins` and `rules`, for the sample as one slice. Resamples by question.
/// A rule of the sweep needs the primary too.
Binned bin(const Sample& sample, const Rule& rule, Plan plan,
           const std::optional<Rule>& primary_rule = {});

/// The rows of `comparisons` for one measure, between the sample's models. The first rule is the
/// primary.
Rows compare(const Sample& sample, const std::string& measure, const std::vector<Rule>& rules,
             const Plan& plan);

/// The slice's figures that need no bins and no replicates.
Figures slice(const Sample& sample);
/// ρ, the correlation of a question's residuals within a primary bin.
double correlation(const std::vector<Row>& rows, const Edges& primary, bool bin_by_bin = true);
/// The same over whole questions.
double cluster_correlation(const std::vector<Row>& rows);
/// The slice's mean gap, slope and intercept with their intervals, and under "least" the least of
/// the contrasts' P-values over their weights.
Figures verdict(const Sample& sample, double alpha);
/// The isotonic fit at each resolved row.
std::vector<double> isotonic_fit(const std::vector<Row>& rows);
/// The mean size of the residuals, smoothed at that width.
double smoothed_error(const Sample& sample, double width);

}  // namespace calsweep::test::reference

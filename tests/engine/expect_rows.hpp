// Holding the rows of a result table to expected values.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "reference.hpp"

namespace calsweep::test {

inline std::vector<double> column_of(const Table& table, const std::string& name) {
  for (const Column& column : table.columns) {
    const auto* whole = std::get_if<Column::Integers>(&column.values);
    if (column.name == name && whole != nullptr) return {whole->begin(), whole->end()};
  }
  return table.numbers(name);
}

inline Table rows_where(Table table, const std::string& name, const std::string& text) {
  const Column::Texts keys = table.texts(name);
  for (Column& column : table.columns) {
    std::visit(
        [&](auto& values) {
          const auto all = std::exchange(values, {});
          for (std::size_t row = 0; row < all.size(); ++row) {
            if (keys[row] == text) values.push_back(all[row]);
          }
        },
        column.values);
  }
  return table;
}

/// How far a number may be from the expected one.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

inline void expect_column(const Table& table, const std::string& name,
                          const std::vector<double>& values, Tolerance within) {
  const std::vector<double> found = column_of(table, name);
  ASSERT_GE(found.size(), values.size()) << name;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) {
      ASSERT_TRUE(std::isnan(found[row])) << name << " in row " << row;
    } else {
      ASSERT_NEAR(found[row], values[row],
                  within.absolute + within.relative * std::fabs(values[row]))
          << name << " in row " << row;
    }
  }
}

/// The table's first rows.
inline void expect_columns(const Table& table, const reference::Figures& expected, double within) {
  for (const auto& [name, values] : expected) expect_column(table, name, values, {within});
}

using Tolerances = std::map<std::string, Tolerance>;

/// All of the table's rows. Columns that `looser` does not name must agree to 1e-8.
inline void expect_rows(const Table& table, const reference::Rows& expected,
                        const Tolerances& looser) {
  ASSERT_EQ(table.rows(), expected.numbers.begin()->second.size());
  for (const auto& [name, texts] : expected.texts) EXPECT_EQ(table.texts(name), texts) << name;
  for (const auto& [name, values] : expected.numbers) {
    expect_column(table, name, values, looser.contains(name) ? looser.at(name) : Tolerance{1e-8});
  }
}

/// One rule's rows of `bins` and `rules`, in one group.
inline void expect_rule(const Results& results, const std::string& group, const std::string& rule,
                        const reference::Binned& expected, Tolerances looser = {}) {
  SCOPED_TRACE(rule + " in " + group);
  const bool continuous =
      std::ranges::max(results.tables.at("slices").integers("distinct_probabilities")) > 2048;
  // Rho comes from terms in single precision. They and the replicates hold each forecast at its
  // stratum's mean.
  const double by_rho = continuous ? 1e-4 : 1e-6;
  looser.insert({"rate_se", {1e-8, 1e-6}});  // Replicates of rates have single precision.
  looser.insert({"effective_count", {0, 10 * by_rho}});
  for (const char* column : {"rate_low", "rate_high", "band_low", "band_high", "debiased_rmsce"}) {
    looser.insert({column, {by_rho}});
  }
  for (const char* column : {"ece_noise", "ece_low", "ece_high"})
    looser.insert({column, {3 * by_rho}});
  if (results.record.pooled_strata) looser.insert({"p_value", {0.02}});
  looser.insert({"p_value", {expected.tied + 1e-8}});
  for (const auto& [name, rows] : {std::pair("bins", &expected.bins), {"rules", &expected.rule}}) {
    expect_rows(rows_where(rows_where(results.tables.at(name), "group", group), "rule", rule),
                *rows, looser);
  }
}

}  // namespace calsweep::test

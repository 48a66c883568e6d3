// A synthetic table that tests write in many shapes, and the figures that it must give in each.
#pragma once

#include <fmt/format.h>

#include <random>
#include <sstream>

#include "program_run.hpp"

namespace calsweep {

struct SyntheticRow {
  int number;
  int question;  ///< Each has three rows, and one outcome.
  double p;
  double market;
  int y;
};

class WritesRows : public RunsProgram {
 protected:
  WritesRows() {
    std::mt19937 random(7);
    for (int question = 0; question < 60; ++question) {
      const int percent = 15 + static_cast<int>(random() % 70);
      const int y = static_cast<int>(random() % 100) < percent ? 1 : 0;
      for (int row = 0; row < 3; ++row) {
        const int own = percent - 10 + static_cast<int>(random() % 21);
        rows_.push_back({3 * question + row, question, own / 100.0, percent / 100.0, y});
      }
    }
  }

  /// A row for which `line` gives nothing is left out.
  void write_rows(const std::string& name, const std::string& header, const auto& line) {
    std::string text = header.empty() ? "" : header + '\n';
    for (const SyntheticRow& row : rows_) {
      if (const std::string own = line(row); !own.empty()) text += own + '\n';
    }
    write(name, text);
  }

  /// Of the rows that `counts`.
  [[nodiscard]] double brier(const std::function<bool(const SyntheticRow&)>& counts = {}) const {
    double sum = 0;
    int rows = 0;
    for (const SyntheticRow& row : rows_) {
      if (counts && !counts(row)) continue;
      sum += (row.p - row.y) * (row.p - row.y);
      ++rows;
    }
    return sum / rows;
  }

  /// A figure of the whole archive, in results/slices.csv.
  [[nodiscard]] double figure(const std::string& column) const {
    std::istringstream table(file_text(here_ / "results/slices.csv"));
    std::string header;
    std::string first;
    std::getline(table, header);
    std::getline(table, first);
    std::istringstream names(header);
    std::istringstream values(first);
    for (std::string name, value;
         std::getline(names, name, ',') && std::getline(values, value, ',');) {
      if (name == column) return std::stod(value);
    }
    throw std::out_of_range(column);
  }

  std::vector<SyntheticRow> rows_;
};

}  // namespace calsweep

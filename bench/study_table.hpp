// Measures synthetic worlds on every core, and prints them as Markdown tables.
#pragma once

#include <fmt/format.h>

#include <thread>
#include <vector>

#include "runtime/parallel.hpp"
#include "tests/engine/scorecard.hpp"

namespace calsweep::test {

inline std::string percent_text(double share) { return fmt::format("{:.1f}", 100 * share); }
inline std::string ratio_text(double ratio) { return fmt::format("{:.2f}", ratio); }

class StudyTable {
 public:
  template <class World>
  StudyTable(const std::vector<std::pair<std::string, World>>& worlds, const auto& measure)
      : rows_(worlds.size()) {
    runtime::parallel_for(worlds.size(), static_cast<int>(std::thread::hardware_concurrency()),
                          [&](std::size_t at, int) {
                            rows_[at] = {worlds[at].first, measure(worlds[at].second)};
                          });
  }

  void print_shares(const std::vector<std::string>& columns) const {
    print(&Measured::shares, percent_text, columns);
  }
  void print_widths(const std::vector<std::string>& columns) const {
    print(&Measured::widths, ratio_text, columns);
  }

 private:
  void print(std::map<std::string, double> Measured::*kind, std::string (*text_of)(double),
             const std::vector<std::string>& columns) const {
    fmt::print("\n| synthetic archive | {} |\n|---|{}|\n", fmt::join(columns, " | "),
               fmt::join(std::vector<std::string>(columns.size(), "--:"), "|"));
    for (const auto& [name, measured] : rows_) {
      fmt::print("| {} |", name);
      const auto& figures = measured.*kind;
      for (const std::string& column : columns) {
        fmt::print(" {} |", figures.contains(column) ? text_of(figures.at(column)) : "");
      }
      fmt::print("\n");
    }
  }

  std::vector<std::pair<std::string, Measured>> rows_;
};

}  // namespace calsweep::test

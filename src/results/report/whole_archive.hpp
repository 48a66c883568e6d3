// The primary rule on the slice all/all/all: what the diagram and the page's opening show.
#pragma once

#include <string>
#include <vector>

#include "results/report/table_row.hpp"

namespace calsweep::results::report {

struct PrimaryBin {
  std::string interval;
  std::string support;
  double lower, upper;
  double count, events, unresolved, clusters, effective_count;
  double mean_probability, event_rate, gap;
  double rate_low, rate_high, band_low, band_high;
};

struct HistogramBar {
  double lower, upper, count, unresolved;
};

struct WholeArchive {
  /// Keeps what it needs of the slice's rows in any table.
  void add(const SliceRows& slice);

  std::vector<PrimaryBin> bins;
  std::vector<HistogramBar> histogram;
  std::string rule;
  double ece{}, ece_low{}, ece_high{}, ece_noise{}, p_value{};
  double resolved{}, unresolved{}, missing{}, invalid{}, clusters{};
};

}  // namespace calsweep::results::report

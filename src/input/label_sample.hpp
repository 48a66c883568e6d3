// For columns that might name the questions: a sample of their labels, and how those rows came out.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "input/formats/origin.hpp"
#include "input/source/read_options.hpp"

namespace calsweep::input {

/// Sums over the resolved rows of one label.
struct SampledLabel {
  static constexpr std::int64_t kUnitsInOne = 1 << 15;

  std::uint64_t hash = 0;
  std::int64_t rows = 0, events = 0;
  std::int64_t residuals = 0, squares = 0;  ///< Of outcome minus probability, in units.
  std::array<char, 40> text = {};           ///< Its first bytes, then zeros.

  void operator+=(const SampledLabel& more) {
    rows += more.rows;
    events += more.events;
    residuals += more.residuals;
    squares += more.squares;
  }
};

struct SampledColumn {
  static constexpr std::size_t kMostLabels = 2048;

  std::string name;
  std::vector<SampledLabel> labels = {};  ///< Those with the least hashes, rising.
  bool has_gaps = false;                  ///< Some row has no label.
  bool has_fractions = false;             ///< Or lost digits. It is then not sampled further.

  void operator+=(const SampledColumn& more);
  void members(auto& visit) { visit(name, labels, has_gaps, has_fractions); }
};

/// About the most that a thread holds while it samples.
inline constexpr std::uint64_t kSamplingBytes = 64 << 20;

struct LabelSample {
  std::vector<SampledColumn> columns;
  bool is_whole = true;  ///< Whether every row was read.
};

/// Of the archive's first 65,536 rows or so. What cannot be read is
/// left out, since reading the archive will say what is wrong with it.
LabelSample sample_first_labels(const Origins& origins, const InputPlan& plan,
                                std::span<const std::string> columns);

/// Of all rows in this part of the archive.
LabelSample sample_labels(const Origins& origins, const InputPlan& plan,
                          std::span<const std::string> columns, const ReadOptions& options);

}  // namespace calsweep::input

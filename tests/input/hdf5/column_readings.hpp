// One column of a test's file, as labels, numbers or times.
#pragma once

#include <cmath>

#include "hdf5_fixture.hpp"

namespace calsweep {

inline const input::ExtraColumns kQuestion = {{"question"}, {}, {}};
inline const input::ExtraColumns kTime = {{}, {"time"}, {}};
inline constexpr Time kNewYear = 1'704'067'200'000'000;
inline constexpr Time kHour = 3'600'000'000;

/// A column as an expression sees it. A gap is NaN.
inline std::vector<double> numbers_in(const std::filesystem::path& file, const char* column) {
  return read_file(file, {}, {{}, {}, {column}}).each([](const Row& row) -> double {
    return row.decimals[0] == kNoDecimal ? NAN : static_cast<double>(row.decimals[0]) / 1e9;
  });
}

inline std::vector<std::string> labels_in(const std::filesystem::path& file, const char* column) {
  return read_file(file, {}, {{column}, {}, {}}).labels();
}

inline const auto kGap = testing::IsNan();

}  // namespace calsweep

#include "input/decode/probabilities.hpp"

#include <algorithm>
#include <type_traits>

#include "input/decode/cells.hpp"
#include "input/decode/ticks.hpp"

namespace calsweep::input {

void probabilities_in(const Values& run, const ColumnInfo& column, const Scale& scale,
                      std::vector<double>& numbers) {
  const auto as_number = [&]<class Value>(Value value) -> double {
    if constexpr (std::is_same_v<Value, std::string_view>) {
      return probability_in(value, column, scale);
    } else if constexpr (std::is_same_v<Value, double>) {
      if (column.precision != Precision::half) return value;
      const int places = scale.one >= 100 ? 1 : 3;
      const auto digits = short_decimal(value, places, Precision::half);
      return digits ? *digits / kPowersOfTen[places] : value;
    } else {
      return is_gap(value) ? kNoNumber : static_cast<double>(value);
    }
  };
  std::visit(
      [&](auto own) {
        numbers.resize(own.size());
        std::ranges::transform(own, numbers.begin(), as_number);
      },
      run);
}

std::size_t ProbabilityReader::read(const Values& run, const ColumnInfo& column,
                                    std::vector<ForecastKey>& keys,
                                    std::vector<std::size_t>& wrong_rows) {
  const TickPolicy policy = {scale_.one, decimals_, column.precision != Precision::half};
  const auto* stored = std::get_if<std::span<const double>>(&run);
  if (stored != nullptr && policy.recover_float32) {
    values_ = *stored;
  } else {
    probabilities_in(run, column, scale_, numbers_);
    values_ = numbers_;
  }
  keys.resize(values_.size());
  const double* linear = values_.data();
  const double* unrounded = stored != nullptr ? stored->data() : linear;
  if (!scale_.is_linear()) {
    converted_.resize(values_.size());
    std::ranges::transform(values_, converted_.begin(), [&, fill = gap_fill(column)](double value) {
      return value == fill ? kNoNumber : scale_.probability_of(value);
    });
    linear = unrounded = converted_.data();
  }
  const TickCounts counts = round_to_keys(linear, unrounded, policy, keys);
  for (std::size_t row = 0; counts.invalid > 0 && row < keys.size(); ++row) {
    if (keys[row] != kInvalidKey) continue;
    if (values_[row] == column.fill) {
      keys[row] = kMissingKey;
    } else {
      wrong_rows.push_back(row);
    }
  }
  return counts.rounded;
}

}  // namespace calsweep::input

#include "input/decode/probabilities.hpp"

#include <algorithm>
#include <type_traits>

#include "input/decode/cells.hpp"
#include "input/decode/ticks.hpp"

namespace calsweep::input {

void probabilities_in(const Values& run, const ColumnInfo& column, bool percent,
                      std::vector<double>& numbers) {
  const auto as_number = [&]<class Value>(Value value) -> double {
    if constexpr (std::is_same_v<Value, std::string_view>) {
      return probability_in(value, column, percent);
    } else if constexpr (std::is_same_v<Value, double>) {
      if (column.precision != Precision::half) return value;
      const auto digits = short_decimal(value, percent ? 1 : 3, Precision::half);
      return digits ? *digits / (percent ? 10 : 1000) : value;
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
  const TickPolicy policy = {percent_, decimals_, column.precision != Precision::half};
  const auto* stored = std::get_if<std::span<const double>>(&run);
  if (stored != nullptr && policy.recover_float32) {
    values_ = *stored;
  } else {
    probabilities_in(run, column, percent_, numbers_);
    values_ = numbers_;
  }
  keys.resize(values_.size());
  const TickCounts counts = round_to_keys(
      values_.data(), stored != nullptr ? stored->data() : values_.data(), policy, keys);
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

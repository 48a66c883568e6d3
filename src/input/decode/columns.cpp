#include "input/decode/columns.hpp"

#include <algorithm>

#include "input/decode/cells.hpp"
#include "input/decode/labels.hpp"

namespace calsweep::input {
namespace {

std::size_t size_of(const Values& values) {
  return std::visit([](auto run) { return run.size(); }, values);
}

}  // namespace

void decode_hashes(const Values& values, const ColumnInfo& column, const std::string& missing_label,
                   std::vector<std::uint64_t>& hashes) {
  hashes.resize(size_of(values));
  hash_labels(values, column, hashes);
  if (!missing_label.empty())
    std::ranges::replace(hashes, hash_label(plain_label(missing_label)), hash_label(""));
}

void decode_labels(const Values& values, const ColumnInfo& column, const std::string& missing_label,
                   LabelColumn& labels) {
  decode_hashes(values, column, missing_label, labels.hashes);
  code_labels(values, column, labels.hashes, labels);
  std::ranges::replace(labels.texts, plain_label(missing_label), std::string());
}

TimeForms decode_times(const Values& values, const ColumnInfo& column,
                       const InputSettings& settings, std::vector<Time>& times) {
  times.resize(size_of(values));
  TimeReader read_time(column, settings);
  TimeForms forms;
  const auto* counts = std::get_if<std::span<const std::int64_t>>(&values);
  if (counts != nullptr && read_time.read_if_sure(*counts, times)) {
    if (read_time.form() == TimeForm::plain_number)
      forms.plain_numbers = times.size() - std::ranges::count(times, kNoTime);
    return forms;
  }
  const auto read_each = [&](auto run) {
    for (std::size_t row = 0; row < run.size(); ++row) {
      const std::optional<Time> time = read_time(run[row]);
      times[row] = time.value_or(kNoTime);
      if (!time) forms.unreadable.push_back(row);
      const TimeForm form = read_time.form();
      forms.plain_numbers += form == TimeForm::plain_number ? 1 : 0;
      if (form == TimeForm::early_number) forms.early_numbers.push_back(row);
      if (form == TimeForm::packed_number) forms.packed_numbers.push_back(row);
    }
  };
  std::visit(read_each, values);
  return forms;
}

std::vector<std::size_t> decode_decimals(const Values& values, const ColumnInfo& column,
                                         const std::string& missing_label,
                                         std::vector<Number>& decimals) {
  decimals.resize(size_of(values));
  std::vector<std::size_t> unreadable;
  const auto read_each = [&](auto run) {
    for (std::size_t row = 0; row < run.size(); ++row) {
      const std::optional<Decimal> decimal = decimal_in(run[row], column);
      decimals[row] = decimal.value_or(kNoDecimal);
      if (!decimal) unreadable.push_back(row);
    }
  };
  std::visit(read_each, values);
  if (const auto gap = parse_decimal(missing_label))
    std::ranges::replace(decimals, *gap, kNoDecimal);
  return unreadable;
}

}  // namespace calsweep::input

// --fail-if: a condition on a slice's row, and on the row of its primary rule.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/result_rows.hpp"
#include "input/expressions/selection.hpp"

namespace calsweep::pipeline {

class FailCondition {
 public:
  /// No slice meets the empty text. Throws InputError.
  explicit FailCondition(const std::string& source);

  void add(const SliceName& name, const SliceRow& slice, const RuleRow& primary);

  /// The slices that met it. A gate that could never close stops those that it left undecided.
  [[nodiscard]] std::vector<std::string> failed() const;
  /// Why it may have passed slices that it was meant to stop.
  [[nodiscard]] std::vector<std::string> notices() const;

 private:
  [[nodiscard]] const std::string* column_without_values() const;

  input::ExtraColumns columns_;
  std::optional<input::Selection> selection_;
  std::vector<std::string> failed_, undecided_;
  std::vector<bool> texts_seen_, values_seen_;
};

}  // namespace calsweep::pipeline

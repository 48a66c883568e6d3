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

  /// The slices that met it.
  [[nodiscard]] const std::vector<std::string>& failed() const { return failed_; }
  /// Why it may have passed slices that it was meant to stop.
  [[nodiscard]] std::vector<std::string> notices() const;

 private:
  input::ExtraColumns columns_;
  std::optional<input::Selection> selection_;
  std::vector<std::string> failed_;
  std::vector<bool> texts_seen_;
  std::size_t undecided_ = 0;
};

}  // namespace calsweep::pipeline

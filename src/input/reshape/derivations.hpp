// The items of --derive, and what each is made of.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "input/source/column_kind.hpp"

namespace calsweep::input {

struct Derivation {
  std::string name;
  std::string formula;
  std::vector<std::string> ingredients;  ///< The columns that the formula names.
};

class Derivations {
 public:
  /// Throws InputError if one is not NAME: EXPRESSION, shares its name, or is made of itself.
  explicit Derivations(std::span<const std::string> items);

  /// Each comes after those that it is made of.
  [[nodiscard]] std::span<const Derivation> all() const { return ordered_; }
  [[nodiscard]] const Derivation* find(std::string_view column) const;
  /// The columns that a derived column or a call names, or the derived ones that a star matches.
  [[nodiscard]] std::vector<std::string> ingredients_of(const std::string& column) const;
  /// The column, and all that it is made of through any number of formulas.
  [[nodiscard]] std::vector<std::string> lineage(const std::string& column) const;
  /// Those of them that are not derived.
  [[nodiscard]] std::vector<std::string> roots(const std::string& column) const;

  /// Sets `tells_outcome` of each column that is made of the outcome, or of all that gives the
  /// outcome its value.
  void mark_outcome(const InputPlan& plan, std::span<ListedColumn> columns) const;

 private:
  std::vector<Derivation> ordered_;
};

}  // namespace calsweep::input

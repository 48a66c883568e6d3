#include "input/reshape/derivations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calsweep/error.hpp"
#include "core/printable.hpp"
#include "core/words.hpp"
#include "input/expressions/column_call.hpp"
#include "input/expressions/expression.hpp"
#include "input/source/column.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kMaxDerived = 64;
constexpr std::size_t kMaxDerivedNameBytes = 100;

bool is_among(std::span<const std::string> names, std::string_view name) {
  return std::ranges::any_of(names, [&](const auto& other) { return alike_names(other, name); });
}

const Derivation* named(std::span<const Derivation> list, std::string_view column) {
  const auto found = std::ranges::find_if(
      list, [&](const Derivation& item) { return alike_names(item.name, column); });
  return found == list.end() ? nullptr : &*found;
}

Derivation parse_derivation(std::string_view item) {
  const std::size_t colon = item.find(':');
  const std::string name(without_outer_spaces(item.substr(0, colon)));
  if (colon == std::string_view::npos || name.empty() || name.size() > kMaxDerivedNameBytes ||
      name.find_first_of("\"'`<>=()[]*,/") != std::string::npos || printable(name) != name) {
    throw InputError(fmt::format(
        "--derive is written 'NAME: EXPRESSION', as in 'p: expit(logit)', with a plain name of at "
        "most {} bytes. This one is {}.",
        kMaxDerivedNameBytes, in_quotes(item)));
  }
  const std::string formula(without_outer_spaces(item.substr(colon + 1)));
  try {
    return {name, formula, columns_named_in(formula)};
  } catch (const InputError& error) {
    throw InputError(fmt::format("In --derive {}, {}", in_quotes(name), error.what()));
  }
}

[[noreturn]] void refuse_ring(std::span<const Derivation> pending) {
  std::vector<std::string> path;
  for (const Derivation* next = pending.data(); !is_among(path, next->name);) {
    path.push_back(next->name);
    const auto is_pending = [&](const auto& name) { return named(pending, name) != nullptr; };
    next = named(pending, *std::ranges::find_if(next->ingredients, is_pending));
    if (is_among(path, next->name)) {
      path.erase(path.begin(), std::ranges::find(path, next->name));
    }
  }
  throw InputError(fmt::format(
      "--derive makes {} of itself: {} needs {}. Give the new column a name of its own, as in "
      "--derive 'p: min(probability, 1)' --probability p.",
      in_quotes(path[0]), fmt::join(path, " needs "), path[0]));
}

}  // namespace

Derivations::Derivations(std::span<const std::string> items) {
  if (items.size() > kMaxDerived) {
    throw InputError(fmt::format("There are {} derived columns, and the limit is {}.", items.size(),
                                 kMaxDerived));
  }
  std::vector<Derivation> pending;
  for (const std::string& item : items) {
    Derivation parsed = parse_derivation(item);
    if (named(pending, parsed.name) != nullptr) {
      throw InputError(fmt::format("--derive makes {} twice. Rename one.", in_quotes(parsed.name)));
    }
    pending.push_back(std::move(parsed));
  }
  while (!pending.empty()) {
    const auto ready = std::ranges::find_if(pending, [&](const Derivation& item) {
      return std::ranges::none_of(
          item.ingredients, [&](const auto& name) { return named(pending, name) != nullptr; });
    });
    if (ready == pending.end()) refuse_ring(pending);
    ordered_.push_back(std::move(*ready));
    pending.erase(ready);
  }
}

const Derivation* Derivations::find(std::string_view column) const {
  return named(ordered_, column);
}

std::vector<std::string> Derivations::lineage(const std::string& column) const {
  std::vector<std::string> names = {column};
  for (std::size_t at = 0; at < names.size(); ++at) {
    for (const std::string& ingredient : ingredients_of(names[at])) {
      if (!is_among(names, ingredient)) names.push_back(ingredient);
    }
  }
  return names;
}

std::vector<std::string> Derivations::ingredients_of(const std::string& column) const {
  if (const Derivation* derived = find(column)) return derived->ingredients;
  if (const auto call = ColumnCall::named(column)) return call->columns();
  std::vector<std::string> matched;
  for (const Derivation& derived : ordered_) {
    if (match_stars(column, derived.name)) matched.push_back(derived.name);
  }
  return matched;
}

std::vector<std::string> Derivations::roots(const std::string& column) const {
  std::vector<std::string> names = lineage(column);
  std::erase_if(names, [&](const std::string& name) {
    return find(name) != nullptr || ColumnCall::named(name);
  });
  // A star that matches derived columns may match no others.
  std::stable_partition(names.begin(), names.end(),
                        [&](auto& name) { return ingredients_of(name).empty(); });
  return names;
}

void Derivations::mark_outcome(const InputPlan& plan, std::span<ListedColumn> columns) const {
  // In `if(resolved, resolved_to, missing)` the value is resolved_to's; the flag only passes it.
  std::vector<std::string> telling;
  if (const Derivation* outcome = find(plan.outcome)) {
    for (const Step& step : parse_formula(outcome->formula, plan, columns).steps) {
      if (step.operation == Operation::constant || step.column.empty() || step.in_condition)
        continue;
      for (std::string& root : roots(step.column)) telling.push_back(std::move(root));
    }
  }
  if (telling.empty()) telling = roots(plan.outcome);
  for (ListedColumn& column : columns) {
    const std::vector<std::string> own = lineage(column.name);
    const auto is_own = [&](const std::string& name) {
      return is_among(own, name) || is_among(own, "questions." + name);
    };
    column.tells_outcome =
        is_own(plan.outcome) || (!telling.empty() && std::ranges::all_of(telling, is_own));
  }
}

}  // namespace calsweep::input

#include "calsweep/table.hpp"

#include <fmt/core.h>

#include "calsweep/error.hpp"

namespace calsweep {
namespace {

template <class Values>
const Values& values_of(const Table& table, std::string_view name, std::string_view kind) {
  std::string alike;
  for (const Column& column : table.columns) {
    const auto* values = std::get_if<Values>(&column.values);
    if (values == nullptr) continue;
    if (column.name == name) return *values;
    alike += (alike.empty() ? "" : ", ") + column.name;
  }
  throw InputError(fmt::format("The table '{}' has no column of {} named '{}'; it has: {}.",
                               table.name, kind, name, alike.empty() ? "none" : alike));
}

}  // namespace

const Column::Integers& Table::integers(std::string_view column) const {
  return values_of<Column::Integers>(*this, column, "integers");
}

const Column::Numbers& Table::numbers(std::string_view column) const {
  return values_of<Column::Numbers>(*this, column, "numbers");
}

const Column::Texts& Table::texts(std::string_view column) const {
  return values_of<Column::Texts>(*this, column, "text");
}

}  // namespace calsweep

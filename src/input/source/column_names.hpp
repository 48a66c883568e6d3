// From the name that a user gives to the column that is meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "input/source/source.hpp"

namespace calsweep::input {

/// Whether `wanted`, which may end in an index as "proba[1]" does, can mean the column `name`.
bool names_column(std::string_view wanted, std::string_view name);

bool has_column(std::span<const ColumnInfo> columns, std::string_view wanted);

/// Throws InputError unless there is exactly one such column and it can be read. `option` is the
/// option that names the column, if there is one.
ColumnRequest find_column(const Source& source, std::string_view wanted, std::string_view option);

/// The column that `--cluster` means in this source, or the empty text for none.
std::string cluster_name(const Source& source, const InputPlan& plan);

/// The first few names, for a message.
std::string name_list(std::span<const ColumnInfo> columns);

}  // namespace calsweep::input

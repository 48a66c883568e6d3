// From the name that a user gives to the column that is meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "input/source/source.hpp"

namespace calsweep::input {

struct IndexedName {
  std::string name;
  std::optional<std::size_t> index;
};
/// "proba[1]" is item 1 of proba, and "choices[1].prob" is item 1 of choices.prob.
IndexedName split_index(std::string_view wanted);

/// What the stars of a pattern such as "p_*" stand for in `name`, if it fits.
std::optional<std::string> match_stars(std::string_view pattern, std::string_view name);

/// Whether `wanted`, which may have stars or end in an index as "proba[1]" does, can mean the
/// column `name`.
bool names_column(std::string_view wanted, std::string_view name);

bool has_column(std::span<const ColumnInfo> columns, std::string_view wanted);

/// Throws InputError unless there is exactly one such column and it can be read. `option` is the
/// option that names the column, if there is one.
ColumnRequest find_column(const Source& source, std::string_view wanted, std::string_view option);

/// "question" or "question_id", whichever is there, or the empty text.
std::string usual_question(std::span<const ColumnInfo> columns);

/// The column that `--cluster` means in this source, or the empty text for none.
std::string cluster_name(const Source& source, const InputPlan& plan);

/// "proba[1]" in a matrix, and else the column's own name.
std::string element_name(const ColumnInfo& column, std::size_t element);

/// Throws InputError if the column cannot be read as times.
void require_times(const Source& source, const ColumnRequest& request);

/// The first few names, for a message.
std::string name_list(std::span<const ColumnInfo> columns);

}  // namespace calsweep::input

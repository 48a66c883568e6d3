// Result tables as CSV (RFC 4180, with LF line ends).
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "calsweep/table.hpp"

namespace calsweep::results {

/// Text as one field that a spreadsheet shows as text. Control codes become \xHH, and an
/// apostrophe goes before what would be taken for a formula.
std::string csv_field(std::string_view text);

std::string csv_header(const Table& table);

/// Formats the rows on many threads, and hands the text to `write` in order, a part at a time.
/// Numbers have the fewest digits that read back exactly, and NaN is empty.
void write_csv_rows(const Table& table, int threads,
                    const std::function<void(std::string_view)>& write);

}  // namespace calsweep::results

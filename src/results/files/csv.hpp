// Result tables as CSV (RFC 4180, with LF line ends).
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/table_piece.hpp"

namespace calsweep::results {

/// Text as one field that a spreadsheet shows as text. Control codes become \xHH, and an
/// apostrophe goes before what would be taken for a formula.
std::string csv_field(std::string_view text);

/// True for most text that `csv_field` leaves as it is, and for no other.
bool is_plain_field(std::string_view text);

/// In quotes if it holds a delimiter, a quote or a line end, and otherwise unchanged.
std::string csv_quoted(std::string field);

std::string csv_header(const Table& table);

/// Numbers have the fewest digits that read back exactly, and NaN is empty.
class CsvFormatter {
 public:
  explicit CsvFormatter(int threads);
  ~CsvFormatter();

  /// Formats the rows on many threads, and hands the text to `write` in order, a part at a time.
  /// One of the threads first does `beside`.
  void format(
      const TablePiece& piece, const std::function<void(std::string_view)>& write,
      const std::function<void()>& beside = [] {});

 private:
  class Lines;
  int threads_;
  std::vector<Lines> parts_;
};

}  // namespace calsweep::results

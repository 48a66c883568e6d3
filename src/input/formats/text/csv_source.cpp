// CSV and TSV.
#include <fmt/format.h>

#include <algorithm>

#include "input/formats/text/block_source.hpp"
#include "input/formats/text/csv_header.hpp"
#include "input/formats/text/csv_records.hpp"

namespace calsweep::input {
namespace {

class CsvSource final : public BlockSource {
 public:
  CsvSource(const TextHead& head, const InputSettings& settings)
      : BlockSource(head, settings), header_(find_csv_header(head, settings)) {
    header_line = header_.line;
    layout_ = {.dialect = header_.dialect,
               .row_fields = header_.row_fields,
               .skipped_bytes = head.mark_bytes + header_.end,
               .first_line = 1 + count_line_ends({head.text.data(), header_.end})};
    for (const std::string& column : header_.names) columns.emplace_back().name = column;
    if (header_.below_title) {
      warnings.push_back(fmt::format(
          "{}: the header is line {}, and the text above it is left out.", name, header_line));
    }
    if (header_.lacks_row_names) {
      warnings.push_back(
          fmt::format("{}: the header is one name short, so each row's first field is read as its "
                      "name, as R writes it. If another name is missing, add it.",
                      name));
    }
    learn_from(first_block(head));
    // Where semicolons are usual, so is a point between thousands.
    for (ColumnInfo& column : columns) {
      if (column.mark == DecimalMark::unknown && header_.dialect.delimiter == ';')
        column.mark = DecimalMark::either;
    }
  }

 private:
  [[nodiscard]] BlockParser make_parser(const Slots& slots) const override {
    std::vector<std::size_t> field_of_slot(std::ranges::max(slots) + 1);
    for (std::size_t at = 0; at < slots.size(); ++at) {
      if (slots[at] != kNoSlot) field_of_slot[slots[at]] = at;
    }
    return [this, field_of_slot](TextBlock& block, ParsedRows& rows) {
      for (CsvRecords record(block, header_.dialect); record.next();) {
        if (!is_row(record, rows)) continue;
        rows.add_row(name, record.line,
                     [&](std::size_t slot) { return record.fields[field_of_slot[slot]]; });
      }
    };
  }

  /// If so, the record then has a field for each name.
  bool is_row(CsvRecords& record, ParsedRows& rows) const {
    std::vector<std::string_view>& fields = record.fields;
    const std::vector<std::string>& names = header_.names;
    std::size_t width = fields.size();
    while (width > 0 && fields[width - 1].empty()) --width;
    if (width == 0) return false;
    // Files that were joined with cat repeat their byte-order mark and their header.
    if (fields[0].starts_with(kByteOrderMark)) fields[0].remove_prefix(kByteOrderMark.size());
    const std::size_t first_name = header_.lacks_row_names ? 1 : 0;
    if (fields.size() + first_name >= names.size() &&
        std::equal(names.begin() + first_name, names.end(), fields.begin())) {
      return false;
    }
    if (fields.size() == names.size()) return true;
    const bool fits = width <= names.size() && fields.size() < CsvRecords::kMostFields;
    if (fits && (fields.size() == header_.row_fields || settings_.ragged == Ragged::pad)) {
      fields.resize(names.size());
      return true;
    }
    if (header_.dialect.delimiter == ' ' &&
        fields.size() - std::ranges::count(fields, "") == names.size()) {
      std::erase(fields, "");
      return true;
    }
    if (settings_.ragged != Ragged::skip) refuse_ragged(record, fits);
    rows.skipped_lines.push_back(record.line);
    return false;
  }

  [[noreturn]] void refuse_ragged(const CsvRecords& record, bool fits) const {
    const std::size_t count = record.fields.size();
    const bool spans_lines = std::ranges::any_of(
        record.fields, [](std::string_view field) { return count_line_ends(field) > 0; });
    const std::string remedy =
        spans_lines ? "--quote none if the quote that joins its lines is only text"
                    : fmt::format("{}--ragged skip to leave such rows out",
                                  fits ? "--ragged pad if its last cells are empty, or " : "");
    refuse_line(name, record.line,
                fmt::format("the row has {}{} field{}, but the header on line {} has {}. Mend it, "
                            "or pass {}.",
                            count == CsvRecords::kMostFields ? "at least " : "", count,
                            count == 1 ? "" : "s", header_.line, header_.names.size(), remedy));
  }

  CsvHeader header_;
};

}  // namespace

std::unique_ptr<Source> open_csv_source(const TextHead& head, const InputSettings& settings) {
  return std::make_unique<CsvSource>(head, settings);
}

}  // namespace calsweep::input

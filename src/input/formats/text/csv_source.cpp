// CSV and TSV.
#include <fmt/format.h>

#include "input/formats/text/csv_fields.hpp"
#include "input/formats/text/csv_header.hpp"
#include "input/formats/text/records.hpp"
#include "input/formats/text/text_source.hpp"

namespace calsweep::input {
namespace {

/// Gathers one block's fields into rows.
template <bool InPlace>
class RowBuilder {
 public:
  RowBuilder(const Source& source, const CsvHeader& header, const std::vector<int>& slots,
             Ragged ragged, const TextBlock& block, ParsedRows& rows)
      : source_(source),
        header_(header),
        slots_(slots),
        ragged_(ragged),
        rows_(rows),

        line_(block.first_line) {}

  void field(std::string_view text) {
    if (fields_ == 0) {
      rows_.add_row(source_.name, line_);
      repeats_header_ = true;
      width_ = 0;
      if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    }
    if (fields_ < slots_.size()) {
      if (slots_[fields_] != kNoSlot)
        rows_.cells[slots_[fields_]].back() = InPlace ? text : rows_.keep(text);
      repeats_header_ = repeats_header_ && text == header_.names[fields_];
    }
    ++fields_;
    if (!text.empty()) width_ = fields_;
    if (!InPlace && std::ranges::any_of(text, [](char at) { return at == '\n' || at == '\r'; })) {
      line_ += count_line_ends(text);
    }
  }

  void line_end(char letter) {
    if (fields_ > 0 || letter != '\n' || !after_return_) ++line_;
    after_return_ = letter == '\r';
    if (fields_ == 0) return;
    const bool regular = fields_ == header_.row_fields && width_ <= slots_.size();
    // Files that were joined with cat repeat their header.
    if (width_ == 0 || (repeats_header_ && fields_ >= slots_.size())) {
      rows_.drop_row();
    } else if (!regular && fields_ != slots_.size()) {
      settle_ragged();
    }
    fields_ = 0;
  }

 private:
  void settle_ragged() {
    const bool fits = width_ <= slots_.size();
    if (fits && ragged_ == Ragged::pad) return;
    if (ragged_ != Ragged::skip) {
      refuse_line(
          source_.name, rows_.lines.back(),
          fmt::format("the row has {} field{}, but the header on line {} has {}. Mend it, or "
                      "pass {}--ragged skip to leave such rows out.",
                      fields_, fields_ == 1 ? "" : "s", header_.line, slots_.size(),
                      fits ? "--ragged pad if its last cells are empty, or " : ""));
    }
    rows_.skipped_lines.push_back(rows_.lines.back());
    rows_.drop_row();
  }

  const Source& source_;
  const CsvHeader& header_;
  const std::vector<int>& slots_;
  Ragged ragged_;
  ParsedRows& rows_;

  std::uint64_t line_;
  bool after_return_ = false;
  std::size_t fields_ = 0;
  std::size_t width_ = 0;  ///< Up to the last field that is not empty.
  bool repeats_header_ = false;
};

class CsvSource final : public TextSource {
 public:
  CsvSource(const TextHead& head, const InputSettings& settings)
      : TextSource(head, settings), header_(find_csv_header(head, settings)) {
    header_line = header_.line;
    layout_ = {header_.delimiter, head.mark_bytes + header_.end,
               1 + count_line_ends({head.text.data(), header_.end})};
    for (const std::string& column : header_.names) columns.emplace_back().name = column;
    if (header_.below_title) {
      warnings.push_back(fmt::format(
          "{}: the header is line {}, and the text above it is left out.", name, header_line));
    }
    learn_from(head);
  }

 private:
  [[nodiscard]] BlockParser make_parser(const std::vector<int>& slots) const override {
    return [this, &slots](const TextBlock& block, ParsedRows& rows) {
      RowBuilder<true> quick(*this, header_, slots, settings_.ragged, block, rows);
      if (split_fields_in_place(block.text, header_.delimiter, quick)) return;
      rows.reset(rows.cells.size(), block.text.size());
      RowBuilder<false> general(*this, header_, slots, settings_.ragged, block, rows);
      split_fields(block.text, header_.delimiter, general);
    };
  }

  CsvHeader header_;
};

}  // namespace

std::unique_ptr<Source> open_csv_source(const TextHead& head, const InputSettings& settings) {
  return std::make_unique<CsvSource>(head, settings);
}

}  // namespace calsweep::input

// A JSON document: the objects at one path are the rows.
#include <algorithm>
#include <map>
#include <optional>

#include "input/formats/text/json_columns.hpp"
#include "input/formats/text/json_records.hpp"
#include "input/formats/text/json_table.hpp"
#include "input/formats/text/text_source.hpp"

namespace calsweep::input {
namespace {

/// Builds rows from records, and fills what they lack from the objects around them.
class InheritingBuilder {
 public:
  InheritingBuilder(const Source& source, const JsonRecords& found, const ColumnNumbers& numbers,
                    const Slots& slots)
      : found_(found), records_(source, numbers, slots), parents_(source, numbers, slots) {}

  /// The cells hold until the next call.
  void add_rows(std::size_t first, std::size_t count, ParsedRows& rows) {
    inherited_.reset(rows.cells.size());
    row_of_parent_.clear();
    for (std::size_t at = first; at < first + count; ++at) {
      const JsonRecord& record = found_.records[at];
      records_.add_row(record.text, record.line, rows);
      if (record.parent != kNoParent) inherit(rows, row_of(record.parent));
    }
  }

 private:
  /// In `inherited_`, with what the parent inherits in turn.
  std::size_t row_of(std::int32_t index) {
    if (const auto known = row_of_parent_.find(index); known != row_of_parent_.end()) {
      return known->second;
    }
    const JsonParent& parent = found_.parents[index];
    const bool has_outer = parent.parent != kNoParent;
    const std::size_t outer_row = has_outer ? row_of(parent.parent) : 0;
    parents_.add_row(parent.text, parent.line, inherited_, parent.path);
    if (has_outer) inherit(inherited_, outer_row);
    return row_of_parent_[index] = inherited_.lines.size() - 1;
  }

  void inherit(ParsedRows& rows, std::size_t parent_row) {
    for (std::size_t slot = 0; slot < rows.cells.size(); ++slot) {
      std::string_view& cell = rows.cells[slot].back();
      if (cell.data() == nullptr) cell = inherited_.cells[slot][parent_row];
    }
  }

  const JsonRecords& found_;
  JsonRowBuilder records_;
  JsonRowBuilder parents_;
  ParsedRows inherited_;
  std::map<std::int32_t, std::size_t> row_of_parent_;
};

class JsonDocumentSource final : public TextSource {
 public:
  JsonDocumentSource(const std::filesystem::path& path, const InputSettings& settings)
      : TextSource(path, settings), document_(path, settings) {
    const std::string& given = settings.plan.table;
    table = given.empty() ? choose_json_table(document_, settings.plan) : given == "." ? "" : given;
    found_ = find_json_records(document_, table);
    if (found_.records.empty()) refuse_json_table(document_, settings.plan);
    // A line tells no records of a minified document apart, so they go by number.
    is_text =
        std::ranges::adjacent_find(found_.records, {}, &JsonRecord::line) == found_.records.end();
    find_columns();
    if (columns.empty()) refuse_line(name, found_.records[0].line, "the records have no members.");
    std::optional<InheritingBuilder> builder;  // Some of the cells lie in it.
    learn_from([&](const Slots& every, ParsedRows& rows) {
      builder.emplace(*this, found_, numbers_, every);
      builder->add_rows(0, std::min(found_.records.size(), batch_rows()), rows);
    });
  }

  SourceSize select(std::span<const ColumnRequest> requests) override {
    assign_slots(requests);
    // A record's parser takes under six times its text, and a batch keeps a copy of its cells.
    return {.rows = found_.records.size(),
            .fixed_bytes = document_.peak_bytes() + found_.held_bytes + 8 * found_.longest_bytes +
                           4 * kBatchBytes,
            .most_workers = 1};
  }

  void read(const ReadOptions& options, const BatchConsumer& consume) override {
    ReadOptions alone = options;
    alone.threads = 1;
    InheritingBuilder builder(*this, found_, numbers_, slots_);
    ParsedRows rows;
    read_row_ranges(found_.records.size(), batch_rows(), 1, alone, consume,
                    [&](ColumnBatch& batch, int) {
                      rows.reset(used_slots_);
                      builder.add_rows(batch.first_row, batch.rows, rows);
                      fill_batch(batch, rows, 0);
                      if (!is_text) batch.lines = {};
                    });
  }

 private:
  static constexpr std::size_t kBatchBytes = std::size_t{2} << 20;

  [[nodiscard]] std::size_t batch_rows() const {
    const std::size_t row_bytes = found_.longest_bytes + sizeof(std::string_view) * columns.size();
    return std::clamp<std::size_t>(kBatchBytes / row_bytes, 1, kBatchRows);
  }

  /// The records' own come first, and then their parents', from the inside out.
  void find_columns() {
    JsonColumnFinder finder(*this, numbers_, settings_);
    for (const JsonRecord& record : found_.records) finder.add_names(record.text, record.line);
    std::map<std::size_t, std::vector<const JsonParent*>, std::greater<>> by_depth;
    for (const JsonParent& parent : found_.parents) by_depth[parent.depth].push_back(&parent);
    for (const auto& [depth, parents] : by_depth) {
      const std::size_t hiding = columns.size();
      for (const JsonParent* parent : parents) {
        finder.add_names(parent->text, parent->line, parent->path, hiding);
      }
    }
  }

  JsonDocument document_;
  JsonRecords found_;
  ColumnNumbers numbers_;
};

}  // namespace

std::unique_ptr<Source> open_json_document_source(const std::filesystem::path& path,
                                                  const InputSettings& settings) {
  return std::make_unique<JsonDocumentSource>(path, settings);
}

}  // namespace calsweep::input

#include "input/formats/text/text_source.hpp"

#include <fmt/format.h>

#include <mutex>
#include <numeric>

#include "input/formats/text/records.hpp"
#include "input/source/limits.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kHeadLines = 200;

TextHead read_head(const std::filesystem::path& path, const std::string& encoding) {
  TextStream stream(path, encoding);
  TextHead head;
  head.path = path;
  std::string& text = head.text;
  bool more = stream.append_to(text, kBlockBytes);
  for (std::uint64_t lines = count_line_ends(text);
       more && lines < kHeadLines && text.size() <= kMaxRowBytes;) {
    const std::size_t held = text.size();
    more = stream.append_to(text, kBlockBytes);
    lines += count_line_ends(std::string_view(text).substr(held));
  }
  if (!more) text += '\n';
  text.resize(scan_records(text, '\0', WhichRecord::last).end);
  if (text.empty()) {
    refuse_line(stream.name(), 1,
                fmt::format("the line is longer than the limit of {} bytes.", kMaxRowBytes));
  }
  check_text(text, stream.name(), 1);
  head.mark_bytes = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  text.erase(0, head.mark_bytes);
  head.expected_lines = static_cast<std::uint64_t>(static_cast<double>(count_line_ends(text)) /
                                                   std::max(1e-9, stream.share_read()));
  return head;
}

/// The mark that some of the cells prove and none contradicts.
DecimalMark mark_of(std::span<const std::string_view> cells) {
  DecimalMark found = DecimalMark::unknown;
  for (const std::string_view cell : cells.first(std::min<std::size_t>(cells.size(), 1000))) {
    const DecimalMark mark = proven_mark(trimmed(cell));
    if (mark == DecimalMark::unknown) continue;
    if (found != DecimalMark::unknown && mark != found) return DecimalMark::unknown;
    found = mark;
  }
  return found;
}

}  // namespace

void ParsedRows::reset(std::size_t slots, std::size_t block_bytes) {
  cells.resize(slots);
  for (auto& column : cells) column.clear();
  lines.clear();
  skipped_lines.clear();
  free_ = bytes_.take(block_bytes).data();
}

TextSource::TextSource(const TextHead& head, const InputSettings& settings)
    : settings_(settings), expected_rows_(head.expected_lines) {
  name = head.path.string();
  is_text = true;
  layout_.skipped_bytes = head.mark_bytes;
}

TextBlock TextSource::first_block(const TextHead& head) const {
  const auto rest = std::string_view(head.text).substr(layout_.skipped_bytes - head.mark_bytes);
  TextBlock block;
  block.text.reserve(rest.size() + kBlockPadding);
  block.text = rest.substr(0, scan_records(rest, layout_.delimiter, WhichRecord::last).end);
  block.first_line = layout_.first_line;
  return block;
}

void TextSource::learn_from(const TextHead& head) {
  const TextBlock block = first_block(head);
  std::vector<int> every(columns.size());
  std::iota(every.begin(), every.end(), 0);
  ParsedRows rows;
  rows.reset(columns.size(), block.text.size());
  try {
    make_parser(every)(block, rows);
  } catch (const InputError&) {
    rows.lines.clear();  // `read` will come to the fault. The cells before it still serve.
  }
  std::array<bool, 3> proven{};
  for (std::size_t at = 0; at < columns.size(); ++at) {
    ColumnInfo& column = columns[at];
    column.date_order = settings_.date_order;
    learn_from_sample(column, rows.cells[at]);
    column.type = "text";
    column.mark = settings_.mark != DecimalMark::unknown ? settings_.mark : mark_of(rows.cells[at]);
    if (column.kind == ColumnKind::number) proven[static_cast<int>(column.mark)] = true;
  }
  // A column that proves no mark follows the others, if they agree.
  const bool point = proven[static_cast<int>(DecimalMark::point)];
  if (point == proven[static_cast<int>(DecimalMark::comma)]) return;
  for (ColumnInfo& column : columns) {
    if (column.mark != DecimalMark::unknown) continue;
    column.mark = point ? DecimalMark::point : DecimalMark::comma;
  }
}

SourceSize TextSource::select(std::span<const ColumnRequest> requests) {
  slots_.assign(columns.size(), kNoSlot);
  requested_slots_.clear();
  int used = 0;
  for (const ColumnRequest& request : requests) {
    if (slots_[request.column] == kNoSlot) slots_[request.column] = used++;
    requested_slots_.push_back(slots_[request.column]);
  }
  // A cell of one letter and its delimiter takes 16 bytes, and the vectors may be half empty.
  return {.rows = expected_rows_, .fixed_bytes = 32 * kBlockBytes};
}

void TextSource::read(const ReadOptions& options, const BatchConsumer& consume) {
  const std::size_t batch_rows = std::clamp<std::size_t>(options.chunk_rows, 1, kBatchRows);
  const auto hand_over = [&](const TextBlock& block, const ParsedRows& rows, int worker) {
    Batch batch;
    batch.share = block.share * options.parts;
    batch.skipped_lines = rows.skipped_lines;
    std::size_t first = 0;
    do {
      batch.rows = std::min(batch_rows, rows.lines.size() - first);
      batch.lines = std::span(rows.lines).subspan(first, batch.rows);
      for (const int slot : requested_slots_) {
        batch.columns.emplace_back(std::span(rows.cells[slot]).subspan(first, batch.rows));
      }
      consume(batch, worker);
      first += batch.rows;
      batch = {};
    } while (first < rows.lines.size());
  };

  BlockReader blocks = open_blocks();
  std::mutex mutex;
  std::uint64_t next_number = 0;
  std::uint64_t failed_number = UINT64_MAX;
  std::exception_ptr failure;
  runtime::parallel_for(options.threads, options.threads, [&](std::size_t, int worker) {
    const BlockParser parse = make_parser(slots_);
    TextBlock block;
    ParsedRows rows;
    std::unique_lock lock(mutex);
    while (!failure) {
      const std::uint64_t number = next_number++;
      try {
        if (!blocks.next(block)) return;
        if (number % options.parts != static_cast<std::uint64_t>(options.part)) continue;
        lock.unlock();
        check_text(block.text, name, block.first_line);
        rows.reset(std::ranges::max(slots_) + 1, block.text.size());
        parse(block, rows);
        hand_over(block, rows, worker);
        lock.lock();
      } catch (...) {  // The earliest block's error is kept, as one thread would find it.
        if (!lock.owns_lock()) lock.lock();
        if (number < failed_number) failure = std::current_exception();
        failed_number = std::min(failed_number, number);
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

std::unique_ptr<Source> open_text_source(const std::filesystem::path& path,
                                         const InputSettings& settings) {
  const TextHead head = read_head(path, settings.plan.encoding);
  const std::size_t start = head.text.find_first_not_of(" \t\r\n");
  if (start == kNowhere) throw InputError(fmt::format("{} is empty.", path.string()));
  const std::filesystem::path plain = path.extension() == ".gz" ? path.stem() : path;
  const bool is_json = head.text[start] == '{' || plain.extension() == ".jsonl" ||
                       plain.extension() == ".ndjson" || plain.extension() == ".json";
  return is_json ? open_json_lines_source(head, settings) : open_csv_source(head, settings);
}

}  // namespace calsweep::input

#include "apps/inspect/column_profile.hpp"

#include <algorithm>
#include <bit>

#include <type_traits>
#include <utility>

#include "input/decode/labels.hpp"
#include "input/source/outcomes.hpp"

namespace calsweep::apps {
namespace {

/// What one batch holds.
struct Tally {
  Extremes<double> numbers;
  Extremes<std::int64_t> integers;
  Extremes<Time> times;
  Extremes<std::string_view> texts;
  std::uint64_t gap_words = 0;
  std::set<std::uint64_t> gap_spellings;
  std::uint64_t truths = 0;

  void add(double value, const input::ColumnInfo&) { numbers.add(value, value, 1); }
  void add(std::int64_t value, const input::ColumnInfo&) { integers.add(value, value, 1); }
  void add(std::int8_t value, const input::ColumnInfo& column) { add(std::int64_t{value}, column); }

  void add(std::string_view cell, const input::ColumnInfo& column) {
    texts.add(cell, cell, 1);
    const std::string_view text = trimmed(cell);
    if (is_missing_text(text)) {
      ++gap_words;
      gap_spellings.insert(input::hash_label(cell));
    } else if (const auto integer = parse_plain_integer(text)) {
      add(*integer, column);
    } else if (const auto number = input::outcome_number(text, column.mark)) {
      truths += input::parse_truth(text) ? 1 : 0;
      add(*number, column);
    } else if (const auto time = input::parse_time(text, column.date_order)) {
      times.add(*time, *time, 1);
    }
  }
};

}  // namespace

void DistinctCounter::add(std::span<const std::uint64_t> hashes) {
  for (const std::uint64_t hash : hashes) {
    if (hash <= UINT64_MAX >> halvings_) kept_.push_back(hash);
  }
  if (kept_.size() > 4 * capacity_) compact();
}

void DistinctCounter::compact() {
  std::ranges::sort(kept_);
  kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
  while (kept_.size() > capacity_) {
    kept_.erase(std::ranges::upper_bound(kept_, UINT64_MAX >> ++halvings_), kept_.end());
  }
}

std::uint64_t DistinctCounter::count() {
  compact();
  return kept_.size() << halvings_;
}

void ColumnProfile::add(const input::Values& values, std::size_t rows) {
  Tally tally;
  std::vector<std::uint64_t> hashes;
  // Spares the counter most repeats.
  std::vector<std::uint64_t> recent(std::bit_ceil(std::min<std::size_t>(rows, 4096)));
  const auto add_run = [&]<class Value>(std::span<const Value> run) {
    for (const Value value : run) {
      if (input::is_gap(value)) continue;
      tally.add(value, column_);
      std::uint64_t hash = 0;
      if constexpr (std::is_same_v<Value, std::string_view>) {
        hash = input::hash_label(value);
      } else {
        const auto number = value + 0;  // -0 becomes 0.
        hash = input::hash_label({reinterpret_cast<const char*>(&number), sizeof number});
      }
      if (std::exchange(recent[hash & (recent.size() - 1)], hash) != hash) hashes.push_back(hash);
    }
  };
  std::visit(add_run, values);
  const std::scoped_lock lock(mutex_);
  rows_ += rows;
  distinct_.add(hashes);
  numbers_.merge(tally.numbers);
  integers_.merge(tally.integers);
  times_.merge(tally.times);
  texts_.merge(tally.texts);
  gap_words_ += tally.gap_words;
  gap_spellings_.merge(tally.gap_spellings);
  truths_ += tally.truths;
}

void ColumnProfile::summarize(ColumnSummary& summary) {
  summary.rows = rows_;
  summary.distinct = distinct_.count();
  summary.distinct_is_exact = distinct_.is_exact();
  Extremes<double> all = numbers_;
  all.add<double>(integers_.least, integers_.greatest, integers_.count);
  const std::uint64_t words = std::max(texts_.count, all.count) - gap_words_;
  if (2 * all.count > words) summary.range = {all.least, all.greatest};
  const auto describe = [&](const char* type, std::uint64_t count, std::string least,
                            std::string greatest) {
    if (texts_.count > 0) summary.type = type;
    summary.missing = rows_ - count;
    if (count < texts_.count) summary.distinct -= std::min(summary.distinct, gap_spellings_.size());
    summary.least = count > 0 ? std::move(least) : "";
    summary.greatest = count > 0 ? std::move(greatest) : "";
  };
  summary.is_time = column_.time_scale || (words > 0 && times_.count == words);
  if (texts_.count > 0 && summary.is_time) {
    describe("time", words, input::time_label(times_.least), input::time_label(times_.greatest));
  } else if (texts_.count > 0 && (all.count < words || words == 0 || truths_ > 0)) {
    describe("text", texts_.count, texts_.least, texts_.greatest);
  } else if (numbers_.count == 0) {
    describe("integer", all.count, input::label_of(integers_.least, column_),
             input::label_of(integers_.greatest, column_));
  } else {
    describe("number", all.count, input::label_of(all.least, column_),
             input::label_of(all.greatest, column_));
  }
}

}  // namespace calsweep::apps

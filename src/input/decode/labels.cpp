#include "input/decode/labels.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "input/decode/integer_hashes.hpp"

namespace calsweep::input {
namespace {

template <class Value>
bool is_repeat(Value value, Value last) {
  return value == last;
}

/// Comparing the letters would cost about as much as hashing them.
bool is_repeat(std::string_view text, std::string_view last) {
  return text.data() == last.data() && text.size() == last.size();
}

/// Spares most labels the call of `plain_label`.
bool may_be_respelt(std::string_view text) {
  return text.ends_with('0') || text.ends_with('e') || text.ends_with('E');
}

template <class Value, class Hash>
void hash_each_run(std::span<const Value> values, std::span<std::uint64_t> hashes,
                   const Hash& hash_of) {
  std::uint64_t hash = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (row == 0 || !is_repeat(values[row], values[row - 1])) hash = hash_of(values[row]);
    hashes[row] = hash;
  }
}

}  // namespace

[[gnu::noinline]] std::uint64_t hash_label(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

[[gnu::flatten]] void hash_labels(const Values& values, const ColumnInfo& column,
                                  std::span<std::uint64_t> hashes) {
  const bool as_integers = column.kind != ColumnKind::time;
  const auto hash_run = [&]<class Value>(std::span<const Value> run) {
    if constexpr (std::is_same_v<Value, std::int64_t>) {
      if (as_integers) return hash_integers(run, hashes);
    } else if constexpr (std::is_same_v<Value, std::int8_t>) {
      std::array<std::uint64_t, 256> by_byte{};
      for (int byte = 0; byte < 256; ++byte)
        by_byte[byte] = hash_label(label_of(static_cast<Value>(byte), column));
      std::ranges::transform(run, hashes.begin(), [&](Value value) {
        return by_byte[static_cast<std::uint8_t>(value)];
      });
      return;
    }
    hash_each_run(run, hashes, [&](Value value) {
      if constexpr (std::is_same_v<Value, std::string_view>) {
        const std::string_view label = may_be_respelt(value) ? plain_label(value) : value;
        return XXH3_64bits(label.data(), label.size());
      } else if constexpr (std::is_same_v<Value, double>) {
        const bool whole = as_integers && std::abs(value) < 1e18 &&
                           static_cast<double>(static_cast<std::int64_t>(value)) == value;
        return whole ? hash_integer(static_cast<std::int64_t>(value))
                     : hash_label(label_of(value, column));
      } else {
        return hash_label(label_of(value, column));
      }
    });
  };
  std::visit(hash_run, values);
}

std::string plain_label_at(const Values& values, std::size_t row, const ColumnInfo& column) {
  return std::string(plain_label(label_at(values, row, column)));
}

std::vector<std::size_t> rows_with_lost_digits(const Values& values, const ColumnInfo& column) {
  const double most_exact = column.precision == Precision::full ? 0x1p53 : 0x1p24;
  std::vector<std::size_t> rows;
  const auto search = [&]<class Value>(std::span<const Value> run) {
    for (std::size_t row = 0; row < run.size(); ++row) {
      if constexpr (std::is_same_v<Value, std::string_view>) {
        if (run[row].size() > 4 && run[row].end()[-3] == '+' && has_lost_digits(run[row]))
          rows.push_back(row);
      } else if constexpr (std::is_same_v<Value, double>) {
        if (std::abs(run[row]) > most_exact) rows.push_back(row);
      }
    }
  };
  if (column.kind != ColumnKind::time) std::visit(search, values);
  return rows;
}

void code_labels(const Values& values, const ColumnInfo& column,
                 std::span<const std::uint64_t> hashes, LabelColumn& coded) {
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t code_after = 0;  ///< The code plus one; 0 in an empty slot.
  };
  std::vector<Slot> slots(1024);
  const auto slot_of = [&](std::uint64_t hash) -> Slot& {
    std::size_t at = hash & (slots.size() - 1);
    while (slots[at].code_after != 0 && slots[at].hash != hash) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  coded.texts.clear();
  coded.codes.resize(hashes.size());
  const std::span codes(coded.codes);
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    Slot& slot = slot_of(hashes[row]);
    if (slot.code_after != 0) [[likely]] {
      codes[row] = slot.code_after - 1;
      continue;
    }
    codes[row] = coded.texts.size();
    coded.texts.push_back(plain_label_at(values, row, column));
    slot = {hashes[row], codes[row] + 1};
    if (coded.texts.size() * 2 <= slots.size()) continue;
    for (const Slot& old : std::exchange(slots, std::vector<Slot>(slots.size() * 2))) {
      if (old.code_after != 0) slot_of(old.hash) = old;
    }
  }
}

}  // namespace calsweep::input

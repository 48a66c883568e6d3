#include "input/decode/labels.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "input/decode/integer_hashes.hpp"

namespace calsweep::input {
namespace {

std::uint64_t hash_integer(std::int64_t value) {
  const fmt::format_int text(value);
  return hash_label({text.data(), is_gap(value) ? 0 : text.size()});
}

template <class Integer>
void hash_integers(std::span<const Integer> run, std::span<std::uint64_t> hashes) {
  static const auto kOfSmall = [] {
    std::array<std::uint64_t, 1000> known{};
    for (std::size_t value = 0; value < known.size(); ++value)
      known[value] = hash_integer(static_cast<std::int64_t>(value));
    return known;
  }();
  if (std::ranges::any_of(run, is_usual_id)) {
    std::ranges::copy(run, hashes.begin());
    hash_usual_ids(hashes.first(run.size()));
  }
  for (std::size_t row = 0; row < run.size(); ++row) {
    if (is_usual_id(run[row])) continue;
    const auto place = static_cast<std::uint64_t>(std::int64_t{run[row]});
    hashes[row] = place < kOfSmall.size() ? kOfSmall[place] : hash_integer(run[row]);
  }
}

}  // namespace

[[gnu::noinline]] std::uint64_t hash_label(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

void hash_labels(const Values& values, const ColumnInfo& column, std::span<std::uint64_t> hashes) {
  const bool as_integers = column.kind != ColumnKind::time && column.label_places == 0;
  const auto hash_run = [&]<class Value>(std::span<const Value> run) {
    if constexpr (std::is_integral_v<Value>) {
      if (as_integers) return hash_integers(run, hashes);
    }
    std::ranges::transform(run, hashes.begin(), [&](Value value) {
      if constexpr (std::is_same_v<Value, std::string_view>) {
        return XXH3_64bits(value.data(), value.size());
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

void code_labels(const Values& values, const ColumnInfo& column,
                 std::span<const std::uint64_t> hashes, LabelColumn& coded) {
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t code_after = 0;  ///< The code plus one; 0 in an empty slot.
  };
  std::vector<Slot> slots(256);
  const auto slot_of = [&](std::uint64_t hash) -> Slot& {
    std::size_t at = hash & (slots.size() - 1);
    while (slots[at].code_after != 0 && slots[at].hash != hash) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  coded.texts.clear();
  coded.codes.resize(hashes.size());
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    Slot& slot = slot_of(hashes[row]);
    if (slot.code_after == 0) {
      coded.texts.push_back(label_at(values, row, column));
      slot = {hashes[row], static_cast<std::uint32_t>(coded.texts.size())};
    }
    coded.codes[row] = slot.code_after - 1;
    if (coded.texts.size() * 2 <= slots.size()) continue;
    for (const Slot& old : std::exchange(slots, std::vector<Slot>(slots.size() * 2))) {
      if (old.code_after != 0) slot_of(old.hash) = old;
    }
  }
}

}  // namespace calsweep::input

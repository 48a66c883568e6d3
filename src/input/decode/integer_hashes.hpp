// The hashes of integer ids, many at once. Each is the hash of the integer's decimal text.
#pragma once

#include <cstdint>
#include <span>

namespace calsweep::input {

/// Whether it has four to eight digits, and no sign.
constexpr bool is_usual_id(std::int64_t value) { return value >= 1'000 && value < 100'000'000; }

/// Replaces each usual id by its hash, and any other value by rubbish.
void hash_usual_ids(std::span<std::uint64_t> values);

}  // namespace calsweep::input

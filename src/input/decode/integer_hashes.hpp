// The hashes of integer ids. Each is `hash_label` of the integer's decimal text.
#pragma once

#include <cstdint>
#include <span>

namespace calsweep::input {

/// A gap has the hash of the empty text.
std::uint64_t hash_integer(std::int64_t id);

/// The same for many, fastest where they repeat or are below 1e8.
void hash_integers(std::span<const std::int64_t> ids, std::span<std::uint64_t> hashes);

}  // namespace calsweep::input

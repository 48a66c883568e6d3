// Values as labels: hashed for clusters, and coded for groups.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/decode/row_chunk.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {

/// XXH3-64 of the text, seed 0. Bootstrap weights are keyed by it, so it never changes.
std::uint64_t hash_label(std::string_view text);

/// The value's label in its one spelling, which is `plain_label`'s.
std::string plain_label_at(const Values& values, std::size_t row, const ColumnInfo& column);

/// Rows whose value is a number too long for the way that it is stored, and so no identifier.
std::vector<std::size_t> rows_with_lost_digits(const Values& values, const ColumnInfo& column);

/// `hash_label` of each value's plain label.
void hash_labels(const Values& values, const ColumnInfo& column, std::span<std::uint64_t> hashes);

/// Codes the values in the order that they first appear. Labels with equal hashes are one label.
void code_labels(const Values& values, const ColumnInfo& column,
                 std::span<const std::uint64_t> hashes, LabelColumn& coded);

}  // namespace calsweep::input

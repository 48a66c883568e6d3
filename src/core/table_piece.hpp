// Typed rows, as the pipeline hands them out.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "calsweep/table.hpp"
#include "core/result_rows.hpp"

namespace calsweep::inline core {

/// The longest of the users' texts in the whole run, which results.h5 needs in advance.
struct TextWidths {
  std::size_t population = 1, group = 1, period = 1, rule = 1, side = 1;
};

/// Some rows of one table. Only the tables of replicates divide a slice among pieces.
struct TablePiece {
  AnyRows slices;
  std::optional<TextWidths> widths{};  ///< Needed unless the piece is its whole table.

  /// Calls `visit(name, rows)` for each slice that has rows.
  void for_each_slice(const auto& visit) const {
    std::visit(
        [&](const auto& typed) {
          for (const auto& slice : typed) {
            if (!slice.rows.empty()) visit(slice.name, slice.rows);
          }
        },
        slices);
  }

  [[nodiscard]] std::string_view table_name() const;
  /// The table's columns, with no rows.
  [[nodiscard]] Table heading() const;
  [[nodiscard]] Table table() const;
};

/// Takes each table's pieces in order. Pieces of different tables interleave.
using RowSink = std::function<void(const TablePiece&)>;

}  // namespace calsweep::inline core

// The narrowest type that keeps a column of text, and its cells in that type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "input/decode/audit.hpp"
#include "input/source/source.hpp"

namespace calsweep::apps {

/// A column that the plan names is stored as what it means. Any other may be a label, so it is
/// stored as numbers only if they can be written back as the same text.
enum class Meaning { other, probability, outcome, time };

enum class StoredAs { integer, number, time, text, long_text };

using Cells = std::span<const std::string_view>;

/// A column of one file, and how to read it.
struct CellReading {
  const input::ColumnInfo& column;
  const input::InputSettings& settings;
  Meaning meaning;
};

struct Survey {
  bool integers = true;
  bool whole = true;  ///< No number has a fraction or an exponent.
  bool gaps = false;
  bool gap_words = false;
  bool dates = false;  ///< Some time is spelt as a date, or has a known unit.
  bool decimal_comma = false;
  bool decimal_point = false;
  std::uint32_t places = (1U << 18) - 1;  ///< Bit D: padding to D places gives back every text.
  std::size_t longest = 0;
  std::uint64_t bytes = 0;
  input::ScaleClues clues;   ///< Of probabilities. `merge` leaves them out.
  input::Fault unconverted;  ///< The first cell that cannot be stored as a number.
  input::Fault untimely;     ///< Cells of the time column that are no times,
  input::Fault ambiguous;    ///< and those of them that need --date-order.
  input::Fault nul;          ///< Text with a NUL, which HDF5 strings cannot hold.

  /// Adds one batch to a new survey.
  void add(Cells cells, const CellReading& reading, const input::ColumnBatch& batch,
           std::size_t file);
  void merge(const Survey& other);

  [[nodiscard]] StoredAs choose(Meaning meaning) const;
  [[nodiscard]] int label_places() const;

 private:
  bool fits_label(std::string_view cell, DecimalMark mark);
};

/// Writes `width` bytes for each cell, over zeros. False if a cell does not fit.
bool encode_cells(Cells cells, const CellReading& reading, StoredAs type, std::size_t width,
                  std::byte* out);

}  // namespace calsweep::apps

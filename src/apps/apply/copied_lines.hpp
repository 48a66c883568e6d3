// Rows of the copied table as lines of CSV, each with its recalibrated forecast.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "apps/apply/copied_table.hpp"
#include "apps/apply/forecast_mapper.hpp"

namespace calsweep::apps {

/// For one thread.
class alignas(64) CopiedLines {
 public:
  /// The mapper must have read the batch.
  void format(const CopiedTable::File& file, const input::ColumnBatch& batch,
              const ForecastMapper& mapper);
  [[nodiscard]] std::string_view text() const { return {text_.data(), text_.size()}; }

 private:
  /// Where a field is in the text.
  struct Field {
    std::size_t start = 0, size = 0;
  };

  void add(std::string_view cell, const input::ColumnInfo& column);
  void add(double value, const input::ColumnInfo& column);
  void add(std::int64_t value, const input::ColumnInfo& column);
  void add(std::int8_t value, const input::ColumnInfo& column) { add(std::int64_t{value}, column); }
  void add_mapped(double value, const input::ColumnInfo& column);
  void repeat(Field field);

  fmt::memory_buffer text_;
  std::vector<Field> fields_;  ///< By place in the batch: where its last value was first written.
};

/// Quoted if need be. An apostrophe goes before text that a spreadsheet would take for a formula.
std::string copied_field(std::string cell);

}  // namespace calsweep::apps

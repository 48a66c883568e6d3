// Gives each forecast of a table the map of its group, if that passed its held-out test.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/apply/stored_maps.hpp"
#include "input/decode/audit.hpp"
#include "input/decode/probabilities.hpp"
#include "input/source/source.hpp"

namespace calsweep::apps {

inline constexpr const char* kAddedColumn = "recalibrated";

class ForecastMapper;

struct ApplyReport {
  struct Group {
    /// What was done to its forecasts, and why.
    [[nodiscard]] std::string treatment(const std::string& method) const;

    std::uint64_t forecasts = 0;
    const GroupMaps* maps = nullptr;  ///< Null if the results do not have the group.
    bool is_mapped = false;
  };

  std::uint64_t rows = 0;
  std::map<std::string, Group> groups;
  std::vector<std::string> warnings;
  std::vector<input::AuditedFile> files;  ///< These two have one for each table that was read.
  std::vector<input::ScaleClues> clues;

  /// Once those mappers have read all of the source.
  void add_file(const input::Source& source, std::span<const ForecastMapper> mappers);
  /// Throws InputError if the forecasts were plainly on another scale than the plan's.
  void require_scale(const input::InputSettings& settings) const;
};

/// For one thread.
class alignas(64) ForecastMapper {
 public:
  /// Adds the columns that it needs to `requests`, if they are not there. Throws InputError.
  ForecastMapper(const input::Source& source, const input::InputSettings& settings,
                 std::vector<input::ColumnRequest>& requests, const StoredMaps& stored,
                 std::string method);

  /// The rows below are those of the last batch. Throws InputError.
  void read(const input::ColumnBatch& batch);
  [[nodiscard]] bool has_forecast(std::size_t row) const { return is_forecast(keys_[row]); }
  [[nodiscard]] double given(std::size_t row) const { return reader_.values()[row]; }
  /// On the table's own scale. Nothing if the row's group is left as it is.
  [[nodiscard]] std::optional<double> mapped(std::size_t row) const {
    return maps_[row] != nullptr ? std::optional(mapped_[row]) : std::nullopt;
  }

  /// A column, and where a batch has it.
  struct Place {
    const input::ColumnInfo* column = nullptr;
    std::size_t index = 0;
  };
  [[nodiscard]] const Place& probability() const { return probability_; }

 private:
  friend ApplyReport;

  [[noreturn]] void refuse(const input::ColumnBatch& batch, std::size_t row) const;
  ApplyReport::Group& group_of(std::size_t row);
  ApplyReport::Group& add_group(std::size_t row);

  const input::Source& source_;
  const StoredMaps& stored_;
  std::string method_;
  std::size_t method_number_;
  std::uint64_t rows_ = 0;
  std::map<std::string, ApplyReport::Group> groups_;
  input::ScaleClues clues_;
  bool skips_invalid_;
  input::Scale scale_;
  input::ProbabilityReader reader_;
  Place probability_;
  std::vector<Place> by_;

  std::vector<ForecastKey> keys_;
  std::vector<const GroupMaps*> maps_;  ///< Null for a row that is left as it is.
  std::vector<double> mapped_;
  std::vector<input::ValueBuffer> buffers_;
  std::vector<std::span<const std::string_view>> labels_;
  std::string key_;
  std::unordered_map<std::string, ApplyReport::Group*> known_;  ///< By their labels, run together.
};

}  // namespace calsweep::apps

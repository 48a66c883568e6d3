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
  std::vector<input::AuditedFile> files;  ///< These three have one for each table that was read.
  std::vector<input::ScaleClues> clues, baseline_clues;

  /// Once those mappers have read all of the source.
  void add_file(const input::Source& source, std::span<const ForecastMapper> mappers);
  /// Throws InputError if the forecasts or baselines were plainly on another scale than the plan's.
  void require_scale(const input::InputSettings& settings, const std::string& baseline) const;
};

/// For one thread.
class alignas(64) ForecastMapper {
 public:
  /// Adds the columns that it needs to `requests`, if they are not there. Throws InputError.
  ForecastMapper(const input::Source& source, const input::InputSettings& settings,
                 std::vector<input::ColumnRequest>& requests, const StoredMaps& stored);

  /// The rows below are those of the last batch. Throws InputError.
  void read(const input::ColumnBatch& batch);
  /// To be blended, it needs a baseline too.
  [[nodiscard]] bool has_forecast(std::size_t row) const {
    return is_forecast(forecasts_.keys[row]);
  }
  [[nodiscard]] double given(std::size_t row) const { return forecasts_.reader.values()[row]; }
  /// On the table's own scale. Nothing if the row's group is left as it is.
  [[nodiscard]] std::optional<double> mapped(std::size_t row) const {
    return maps_[row] != nullptr ? std::optional(mapped_[row]) : std::nullopt;
  }

  /// A column, and where a batch has it.
  struct Place {
    const input::ColumnInfo* column = nullptr;
    std::size_t index = 0;
  };
  [[nodiscard]] const Place& probability() const { return forecasts_.place; }

 private:
  friend ApplyReport;

  /// A column of forecasts, or of baselines.
  struct Chances {
    Place place;
    input::Scale scale;
    input::ProbabilityReader reader;
    input::ScaleClues clues = {};
    std::vector<ForecastKey> keys = {};
  };

  void read(const input::ColumnBatch& batch, Chances& chances) const;
  /// Each fills in `mapped_` with probabilities.
  void temper(const input::ColumnBatch& batch);
  void map_each();
  ApplyReport::Group& group_of(std::size_t row);
  ApplyReport::Group& add_group(std::size_t row);

  const input::Source& source_;
  const StoredMaps& stored_;
  std::size_t method_number_;
  std::uint64_t rows_ = 0;
  std::map<std::string, ApplyReport::Group> groups_;
  bool skips_invalid_;
  Chances forecasts_;
  std::optional<Chances> baselines_;
  std::vector<Place> by_;

  std::vector<const GroupMaps*> maps_;  ///< Null for a row that is left as it is.
  std::vector<double> mapped_, powers_;
  std::vector<input::ValueBuffer> buffers_;
  std::vector<std::span<const std::string_view>> labels_;
  std::string key_;
  std::unordered_map<std::string, ApplyReport::Group*> known_;  ///< By their labels, run together.
};

}  // namespace calsweep::apps

#include "apps/apply/recalibrated_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/apply/new_forecasts.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::apps {
namespace {

using ColumnsByForecaster = std::vector<std::vector<RecalibratedColumn>>;

/// Each forecaster and class fills a column of its own.
class ColumnFiller {
 public:
  ColumnFiller(input::Source& source, const input::InputSettings& settings,
               const StoredMaps& stored)
      : source_(source),
        mapper_(source, settings, requests_, stored),
        leaves_out_rows_(settings.classes == input::Classes::each) {
    if (leaves_out_rows_ && source.is_text) {
      throw InputError(fmt::format(
          "{} is text, whose classes cannot be put back in their rows. Read it into a frame, or "
          "use the command calsweep apply.",
          source.name));
    }
    first_label_ = requests_.size();
    if (!settings.plan.forecasters.empty()) request(input::kForecasterColumn);
    const bool is_renamed = input::alike_names(settings.plan.outcome, input::kClassColumn) &&
                            input::has_column(source.columns, input::kRenamedClassColumn);
    if (leaves_out_rows_) request(is_renamed ? input::kRenamedClassColumn : input::kClassColumn);
    source.select(requests_);
  }

  [[nodiscard]] const ForecastMapper& mapper() const { return mapper_; }

  /// The table's rows start at `first_row` of the columns.
  void fill(const input::ColumnBatch& batch, std::size_t first_row, ColumnsByForecaster& all) {
    mapper_.read(batch);
    const std::size_t forecaster =
        batch.classes != nullptr ? batch.classes->forecaster : batch.copy;
    all.resize(std::max(all.size(), forecaster + 1));
    std::vector<RecalibratedColumn>& columns = all[forecaster];
    std::vector<bool> is_named;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const std::size_t pick = leaves_out_rows_ ? batch.classes->picks[row] : 0;
      if (pick >= is_named.size()) is_named.resize(pick + 1);
      if (pick >= columns.size()) columns.resize(pick + 1);
      auto& [name, values] = columns[pick];
      values.resize(
          leaves_out_rows_ ? first_row + batch.place(row) : std::max(values.size(), first_row),
          input::kNoNumber);
      const bool has_forecast = mapper_.has_forecast(row);
      values.push_back(has_forecast ? mapper_.mapped(row).value_or(mapper_.given(row))
                                    : input::kNoNumber);
      if (is_named[pick] || (leaves_out_rows_ && !has_forecast)) continue;
      give_name(name, name_at(batch, row));
      is_named[pick] = true;
    }
  }

 private:
  void request(const char* column) { requests_.push_back(input::find_column(source_, column, "")); }

  [[nodiscard]] std::string name_at(const input::ColumnBatch& batch, std::size_t row) const {
    std::string name = kAddedColumn;
    for (std::size_t at = first_label_; at < requests_.size(); ++at)
      name += '_' + input::label_at(batch.columns[at], row, source_.columns[requests_[at].column]);
    return name;
  }

  void give_name(std::string& name, const std::string& found) const {
    if (!name.empty() && name != found) {
      throw InputError(fmt::format(
          "{} has other forecasters or classes than the rows before it, or has them in another "
          "order. Apply the maps to one table at a time.",
          source_.name));
    }
    name = found;
  }

  const input::Source& source_;
  std::vector<input::ColumnRequest> requests_;
  ForecastMapper mapper_;
  bool leaves_out_rows_;  ///< A class with no value gives no row.
  std::size_t first_label_ = 0;
};

}  // namespace

std::vector<RecalibratedColumn> recalibrated_columns(const StoredMaps& stored,
                                                     const input::Origins& origins,
                                                     ApplyReport& report,
                                                     const std::function<void()>& between_batches) {
  NewForecasts forecasts(stored, origins);
  ColumnsByForecaster filled;
  std::size_t rows = 0;
  for (std::size_t table = 0; table < forecasts.tables(); ++table) {
    const input::SourcePointer source = forecasts.open(table);
    ColumnFiller filler(*source, forecasts.settings(), stored);
    forecasts.read(*source, 1, [&](const input::ColumnBatch& batch, int) {
      between_batches();
      filler.fill(batch, rows, filled);
    });
    report.add_file(*source, std::span(&filler.mapper(), 1));
    for (const auto& columns : filled) {
      for (const RecalibratedColumn& column : columns) rows = std::max(rows, column.values.size());
    }
  }
  report.require_scale(forecasts.settings(), stored.baseline);
  if (rows == 0) throw InputError("There are no rows to recalibrate.");
  std::vector<RecalibratedColumn> columns;
  for (auto& own : filled) std::ranges::move(own, std::back_inserter(columns));
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at].values.resize(rows, input::kNoNumber);
    if (columns[at].name.empty()) columns[at].name = fmt::format("{}[{}]", kAddedColumn, at);
  }
  report.warnings = forecasts.warnings();
  return columns;
}

}  // namespace calsweep::apps

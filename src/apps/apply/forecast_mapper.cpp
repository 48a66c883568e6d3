#include "apps/apply/forecast_mapper.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/decode/scale_advice.hpp"
#include "input/source/column_names.hpp"
#include "slicing/group_name.hpp"

namespace calsweep::apps {
namespace {

ForecastMapper::Place request_column(const input::Source& source,
                                     std::vector<input::ColumnRequest>& requests,
                                     std::string_view name, std::string_view option) {
  const input::ColumnRequest wanted = input::find_column(source, name, option);
  const auto found = std::ranges::find_if(requests, [&](const input::ColumnRequest& request) {
    return request.column == wanted.column && request.element == wanted.element;
  });
  const auto index = static_cast<std::size_t>(found - requests.begin());
  if (found == requests.end()) requests.push_back(wanted);
  return {&source.columns[wanted.column], index};
}

}  // namespace

std::string ApplyReport::Group::treatment(const std::string& method) const {
  if (is_mapped) return fmt::format("recalibrated by the {} map", method);
  if (maps == nullptr) return "left as it is: the results have no such group";
  std::string text =
      fmt::format("left as it is: the held-out verdict was \"{}\"", maps->verdicts.at(method));
  for (const auto& [other, verdict] : maps->verdicts) {
    if (verdict == "better") text += fmt::format("; --method {} passed", other);
  }
  return text;
}

void ApplyReport::add_file(const input::Source& source, std::span<const ForecastMapper> mappers) {
  files.push_back({source.name, source.is_text});
  clues.emplace_back();
  for (const ForecastMapper& mapper : mappers) {
    rows += mapper.rows_;
    clues.back() += mapper.clues_;
    for (const auto& [name, own] : mapper.groups_) {
      Group& group = groups[name];
      group = {group.forecasts + own.forecasts, own.maps, own.is_mapped};
    }
  }
}

void ApplyReport::require_scale(const input::InputSettings& settings) const {
  const input::ColumnUse use = {input::Role::probability, settings.plan.probability};
  const std::string refusal = input::fractions_refusal({use, settings.scale, clues, files});
  if (!refusal.empty()) throw InputError(refusal);
}

ForecastMapper::ForecastMapper(const input::Source& source, const input::InputSettings& settings,
                               std::vector<input::ColumnRequest>& requests,
                               const StoredMaps& stored, std::string method)
    : source_(source),
      stored_(stored),
      method_(std::move(method)),
      method_number_(std::ranges::find(analyses::kMethods, method_) - analyses::kMethods.begin()),
      skips_invalid_(settings.skip_invalid),
      scale_(settings.scale),
      reader_(scale_, stored.input.decimals),
      probability_(request_column(source, requests, settings.plan.probability, "probability")),
      buffers_(stored.by.size()),
      labels_(stored.by.size()) {
  for (const std::string& name : stored.by)
    by_.push_back(request_column(source, requests, name, ""));
}

void ForecastMapper::read(const input::ColumnBatch& batch) {
  std::vector<std::size_t> wrong_rows;
  reader_.read(batch.columns[probability_.index], *probability_.column, keys_, wrong_rows);
  if (!wrong_rows.empty() && !skips_invalid_) refuse(batch, wrong_rows[0]);
  if (!scale_.is_unit()) clues_.add(reader_.values());
  for (std::size_t at = 0; at < by_.size(); ++at)
    labels_[at] = input::labels_of(batch.columns[by_[at].index], *by_[at].column, buffers_[at]);
  maps_.assign(batch.rows, nullptr);
  ApplyReport::Group* group = nullptr;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (!has_forecast(row)) continue;
    if (group == nullptr || !by_.empty()) group = &group_of(row);
    ++group->forecasts;
    if (group->is_mapped) maps_[row] = group->maps;
  }
  rows_ += batch.rows;
  // In a loop of their own, the logarithms of neighbouring rows overlap.
  mapped_.resize(batch.rows);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (maps_[row] != nullptr) mapped_[row] = (*maps_[row])(method_number_, tick_of(keys_[row]));
  }
  for (double& ticks : mapped_) ticks /= kTicksInOne;
  for (std::size_t row = 0; !scale_.is_unit() && row < batch.rows; ++row)
    mapped_[row] = scale_.value_of(mapped_[row]);
}

void ForecastMapper::refuse(const input::ColumnBatch& batch, std::size_t row) const {
  const input::ColumnInfo& column = *probability_.column;
  throw InputError(
      fmt::format("{}, column {}, {}: {} is not a {}. Mend it, or add --invalid skip "
                  "to leave its new cell empty.",
                  source_.name, input::in_quotes(column.name),
                  input::place_text(source_.is_text, batch.place(row)),
                  input::in_quotes(input::label_at(batch.columns[probability_.index], row, column)),
                  scale_.noun()));
}

ApplyReport::Group& ForecastMapper::group_of(std::size_t row) {
  key_.clear();
  for (const std::span<const std::string_view> labels : labels_) {
    const std::size_t length = labels[row].size();
    key_.append(reinterpret_cast<const char*>(&length), sizeof length).append(labels[row]);
  }
  ApplyReport::Group*& group = known_[key_];
  if (group == nullptr) group = &add_group(row);
  return *group;
}

ApplyReport::Group& ForecastMapper::add_group(std::size_t row) {
  std::vector<std::string> own;
  own.reserve(labels_.size());
  for (const std::span<const std::string_view> labels : labels_) own.emplace_back(labels[row]);
  const auto name_of = [&] {
    std::ranges::replace(own, stored_.input.missing_label, std::string());
    return by_.empty() ? "all" : slicing::group_name(stored_.by, own);
  };
  // The results of release 0.2.0 spell a label as its file did.
  std::string name = name_of();
  if (!stored_.groups.contains(name)) {
    for (std::string& label : own) label = std::string(plain_label(label));
    name = name_of();
  }
  ApplyReport::Group& group = groups_[name];
  if (const auto known = stored_.groups.find(name); known != stored_.groups.end()) {
    group.maps = &known->second;
    group.is_mapped = group.maps->verdicts.at(method_) == "better";
  }
  return group;
}

}  // namespace calsweep::apps

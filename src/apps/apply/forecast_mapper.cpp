#include "apps/apply/forecast_mapper.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/recalibration/blend_sums.hpp"
#include "input/decode/scale_advice.hpp"
#include "input/reshape/list_math.hpp"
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
  const char* const done = method == analyses::kBlend ? "given the baseline" : "left as it is";
  if (maps == nullptr) return fmt::format("{}: the results have no such group", done);
  std::string text =
      fmt::format("{}: the held-out verdict was \"{}\"", done, maps->verdicts.at(method));
  for (const auto& [other, verdict] : maps->verdicts) {
    if (verdict == "better") text += fmt::format("; --method {} passed", other);
  }
  return text;
}

void ApplyReport::add_file(const input::Source& source, std::span<const ForecastMapper> mappers) {
  files.push_back({source.name, source.is_text});
  clues.emplace_back();
  baseline_clues.emplace_back();
  for (const ForecastMapper& mapper : mappers) {
    rows += mapper.rows_;
    clues.back() += mapper.forecasts_.clues;
    if (mapper.baselines_) baseline_clues.back() += mapper.baselines_->clues;
    for (const auto& [name, own] : mapper.groups_) {
      Group& group = groups[name];
      group = {group.forecasts + own.forecasts, own.maps, own.is_mapped};
    }
  }
}

void ApplyReport::require_scale(const input::InputSettings& settings,
                                const std::string& baseline) const {
  const input::ColumnUse forecasts = {input::Role::probability, settings.plan.probability};
  const input::ColumnUse baselines = {input::Role::baseline, baseline};
  for (const input::ScaledColumn& column :
       {input::ScaledColumn{forecasts, settings.scale, clues, files},
        input::ScaledColumn{baselines, settings.baseline_scale, baseline_clues, files}}) {
    if (const std::string refusal = input::fractions_refusal(column); !refusal.empty())
      throw InputError(refusal);
  }
}

ForecastMapper::ForecastMapper(const input::Source& source, const input::InputSettings& settings,
                               std::vector<input::ColumnRequest>& requests,
                               const StoredMaps& stored)
    : source_(source),
      stored_(stored),
      method_number_(std::ranges::find(analyses::kMethods, stored.method) -
                     analyses::kMethods.begin()),
      skips_invalid_(settings.skip_invalid),
      forecasts_{request_column(source, requests, settings.plan.probability, "probability"),
                 settings.scale,
                 {settings.scale, stored.input.decimals}},
      buffers_(stored.by.size()),
      labels_(stored.by.size()) {
  for (const std::string& name : stored.by)
    by_.push_back(request_column(source, requests, name, ""));
  if (!stored.blends()) return;
  baselines_ = Chances{request_column(source, requests, stored.baseline, "baseline"),
                       settings.baseline_scale,
                       {settings.baseline_scale, stored.input.decimals}};
}

void ForecastMapper::read(const input::ColumnBatch& batch) {
  read(batch, forecasts_);
  if (baselines_) read(batch, *baselines_);
  for (std::size_t at = 0; at < by_.size(); ++at)
    labels_[at] = input::labels_of(batch.columns[by_[at].index], *by_[at].column, buffers_[at]);
  maps_.assign(batch.rows, nullptr);
  ApplyReport::Group* group = nullptr;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (!has_forecast(row)) continue;
    if (group == nullptr || !by_.empty()) group = &group_of(row);
    if (baselines_ &&
        (!is_forecast(baselines_->keys[row]) || baselines_->reader.states_certainty(row))) {
      forecasts_.keys[row] = kMissingKey;
      continue;
    }
    ++group->forecasts;
    // A blend is judged against the baseline, so that is what stands where it did not pass.
    static const GroupMaps baseline_alone;
    if (group->is_mapped || baselines_)
      maps_[row] = group->is_mapped ? group->maps : &baseline_alone;
  }
  rows_ += batch.rows;
  mapped_.resize(batch.rows);
  if (stored_.method == analyses::kTemperature) {
    temper(batch);
  } else {
    map_each();
  }
  for (std::size_t row = 0; !forecasts_.scale.is_unit() && row < batch.rows; ++row)
    mapped_[row] = forecasts_.scale.value_of(mapped_[row]);
}

void ForecastMapper::temper(const input::ColumnBatch& batch) {
  std::pair<std::size_t, const GroupMaps*> known = {0, nullptr};
  double sum = 1;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (maps_[row] == nullptr) continue;
    if (batch.classes == nullptr)
      throw InputError(
          "A temperature needs every class. Keep --classes, or give another --method.");
    const std::pair own = {batch.classes->sources[row], maps_[row]};
    const input::Distribution& given = batch.classes->distributions[own.first];
    if (!given.is_possible || given.sum == 0) {
      maps_[row] = nullptr;
      continue;
    }
    if (std::exchange(known, own) != own) {
      powers_.resize(given.values.size());
      input::logarithms(given.values, powers_);
      sum = input::exponentials(powers_, maps_[row]->inverse_temperature, powers_[given.top],
                                powers_);
    }
    mapped_[row] = powers_[batch.classes->picks[row]] / sum;
  }
}

void ForecastMapper::map_each() {
  // In a loop of their own, the logarithms of neighbouring rows overlap.
  for (std::size_t row = 0; row < maps_.size(); ++row) {
    if (maps_[row] == nullptr) continue;
    const Tick tick = tick_of(forecasts_.keys[row]);
    mapped_[row] = baselines_ ? analyses::blended(tick_of(baselines_->keys[row]), tick,
                                                  maps_[row]->share_in_blend)
                              : (*maps_[row])(method_number_, tick);
  }
  for (double& ticks : mapped_) ticks /= kTicksInOne;
}

void ForecastMapper::read(const input::ColumnBatch& batch, Chances& chances) const {
  const input::ColumnInfo& column = *chances.place.column;
  const input::Values& cells = batch.columns[chances.place.index];
  std::vector<std::size_t> wrong_rows;
  chances.reader.read(cells, column, chances.keys, wrong_rows);
  if (!chances.scale.is_unit()) chances.clues.add(chances.reader.values());
  if (wrong_rows.empty() || skips_invalid_) return;
  throw InputError(fmt::format(
      "{}, column {}, {}: {} is not a {}. Mend it, or add --invalid skip "
      "to leave its new cell empty.",
      source_.name, input::in_quotes(column.name),
      input::place_text(source_.is_text, batch.place(wrong_rows[0])),
      input::in_quotes(input::label_at(cells, wrong_rows[0], column)), chances.scale.noun()));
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
    group.is_mapped = group.maps->verdicts.at(stored_.method) == "better";
  }
  return group;
}

}  // namespace calsweep::apps

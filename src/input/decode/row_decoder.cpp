#include "input/decode/row_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>

#include "input/decode/cells.hpp"
#include "input/decode/columns.hpp"
#include "input/decode/labels.hpp"
#include "input/decode/ticks.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

using Texts = std::span<const std::string_view>;

template <class Item>
Item& element(std::vector<Item>& items, std::size_t index) {
  if (items.size() <= index) items.resize(index + 1);
  return items[index];
}

template <class Item>
std::vector<std::size_t> rows_with(const std::vector<Item>& items, Item wanted) {
  std::vector<std::size_t> rows;
  for (auto at = items.begin(); (at = std::find(at, items.end(), wanted)) != items.end(); ++at)
    rows.push_back(at - items.begin());
  return rows;
}

/// A number, so that loops over it are vectorised.
int is_certain(ForecastKey key) {
  return static_cast<int>(tick_of(key) == 0) | static_cast<int>(tick_of(key) == kTicksInOne);
}

std::uint32_t count_with(std::span<const OutcomeCode> codes, OutcomeCode flag) {
  std::uint32_t sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t row = 0; row < codes.size(); ++row) sum += codes[row] & flag;
  return sum / flag;
}

bool is_odd_label(std::string_view label) {
  return label.size() > kMaxLabelBytes || looks_like_gap(label);
}

}  // namespace

std::vector<ColumnUse> column_uses(const InputPlan& plan, const std::string& cluster,
                                   const ExtraColumns& extra) {
  std::vector<ColumnUse> uses = {{Role::probability, plan.probability},
                                 {Role::outcome, plan.outcome}};
  if (!cluster.empty()) uses.push_back({Role::cluster, cluster});
  for (const std::string& name : extra.labels) uses.push_back({Role::label, name});
  for (ColumnUse& use : std::span(uses).last(extra.uncoded_labels)) use.is_coded = false;
  for (const std::string& name : extra.times) uses.push_back({Role::time, name});
  if (extra.refuse_missing_time) uses[uses.size() - extra.times.size()].refuse_missing = true;
  if (extra.deadline) uses[uses.size() - extra.times.size() + *extra.deadline].is_deadline = true;
  if (!extra.times.empty()) uses.back().need = extra.last_time;
  for (const std::string& name : extra.decimals) uses.push_back({Role::decimal, name});
  if (!extra.weight.empty()) uses.push_back({Role::weight, extra.weight});
  if (!extra.baseline.empty()) uses.push_back({Role::baseline, extra.baseline});
  return uses;
}

std::vector<ColumnRequest> column_requests(const Source& source, std::span<const ColumnUse> uses) {
  constexpr std::array kOptions = {"probability", "outcome", "weight", "baseline",
                                   "cluster",     "",        "time",   ""};
  std::vector<ColumnRequest> requests;
  for (const auto& [role, name, refuse_missing, need, is_deadline, is_coded] : uses) {
    requests.push_back(
        find_column(source, name, is_deadline ? "deadline" : kOptions[static_cast<int>(role)]));
    requests.back().is_outcome = role == Role::outcome;
    if (role == Role::time) require_times(source, requests.back());
  }
  return requests;
}

std::size_t decoded_row_bytes(std::span<const ColumnUse> uses) {
  constexpr std::array kBytes = {28, 1, 8, 12, 8, 36, 8, 16};
  std::size_t bytes = 0;
  for (const ColumnUse& use : uses) bytes += kBytes[static_cast<int>(use.role)];
  return bytes;
}

RowDecoder::RowDecoder(const InputSettings& settings, std::span<const ColumnUse> uses)
    : settings_(settings),
      uses_(uses),
      probabilities_(settings.scale, settings.plan.decimals),
      baselines_(settings.baseline_scale, settings.plan.decimals) {
  audit_.columns.resize(uses.size());
}

void RowDecoder::start_file(const Source& source, std::size_t file,
                            std::span<const ColumnRequest> requests) {
  source_ = &source;
  file_ = file;
  columns_.clear();
  for (const ColumnRequest& request : requests) columns_.push_back(&source.columns[request.column]);
}

RowChunk* RowDecoder::decode(const ColumnBatch& batch) {
  if (!batch.skipped_lines.empty()) {
    audit_.totals.ragged.merge({batch.skipped_lines.size(), file_, batch.skipped_lines[0]});
  }
  if (batch.rows == 0) return nullptr;
  refused_ = false;
  chunk_.classes = batch.classes;
  audit_.totals.rows += batch.rows;
  const std::uint64_t wrong_before = audit_.columns[0].wrong.count;
  read_probabilities(batch);
  read_outcomes(batch);
  // Fractions need no clues until some value is none.
  if (!settings_.scale.is_unit() || audit_.columns[0].wrong.count > wrong_before)
    element(audit_.probabilities, file_).add(probabilities_.values(), chunk_.keys);
  if (uses_.size() == 2 || uses_[2].role != Role::cluster) chunk_.clusters.clear();
  std::size_t labels = 0;
  std::size_t times = 0;
  std::size_t decimals = 0;
  for (std::size_t use = 2; use < uses_.size(); ++use) {
    const Role role = uses_[use].role;
    if (role == Role::cluster) read_clusters(batch, use);
    if (role == Role::weight) read_weights(batch, use);
    if (role == Role::baseline) read_baselines(batch, use);
    if (role == Role::label) read_labels(batch, use, element(chunk_.labels, labels++));
    if (role == Role::time) read_times(batch, use, element(chunk_.times, times++));
    if (role == Role::decimal) read_decimals(batch, use, element(chunk_.decimals, decimals++));
  }
  return refused_ ? nullptr : &chunk_;
}

void RowDecoder::read_probabilities(const ColumnBatch& batch) {
  std::vector<ForecastKey>& keys = chunk_.keys;
  const std::size_t rounded =
      probabilities_.read(batch.columns[0], *columns_[0], keys, wrong_rows_);
  audit_.totals.rounded += rounded;
  chunk_.rounded_to_certain.clear();
  if (rounded > 0) find_rounded_to_certain();
  record_wrong(batch, 0);
}

void RowDecoder::find_rounded_to_certain() {
  const std::span<const ForecastKey> keys = chunk_.keys;
  int any = 0;
#pragma omp simd reduction(| : any)
  for (std::size_t row = 0; row < keys.size(); ++row) any |= is_certain(keys[row]);
  for (std::size_t row = 0; any != 0 && row < keys.size(); ++row) {
    if (is_certain(keys[row]) != 0 && !probabilities_.states_certainty(row))
      chunk_.rounded_to_certain.push_back(row);
  }
}

void RowDecoder::read_outcomes(const ColumnBatch& batch) {
  codes_.resize(batch.rows);
  settings_.outcomes.classify(batch.columns[1], *columns_[1], codes_);
  const OutcomeCode seen = add_outcomes(codes_.data(), chunk_.keys);
  audit_.totals.yes += count_with(codes_, kSawYes);
  audit_.totals.no += count_with(codes_, kSawNo);
  if ((seen & kSawMinusOne) != 0) audit_.totals.minus_one += count_with(codes_, kSawMinusOne);
  for (std::size_t row = 0; (seen & kSawInvalid) != 0 && row < batch.rows; ++row) {
    if (codes_[row] == kSawInvalid) wrong_rows_.push_back(row);
  }
  record_wrong(batch, 1);
}

void RowDecoder::read_baselines(const ColumnBatch& batch, std::size_t use) {
  baselines_.read(batch.columns[use], *columns_[use], chunk_.baselines, wrong_rows_);
  if (!settings_.baseline_scale.is_unit() || !wrong_rows_.empty())
    element(audit_.baselines, file_).add(baselines_.values(), chunk_.keys);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (is_certain(chunk_.baselines[row]) == 0 || !baselines_.states_certainty(row)) continue;
    chunk_.baselines[row] = kMissingKey;
    ++audit_.totals.no_quotes;
  }
  record_wrong(batch, use);
}

void RowDecoder::read_weights(const ColumnBatch& batch, std::size_t use) {
  const ColumnInfo& column = *columns_[use];
  const auto as_number = [&]<class Value>(Value value) -> double {
    if constexpr (std::is_same_v<Value, std::string_view>) {
      return probability_in(value, column, {});
    } else {
      return is_gap(value) ? kNoNumber : static_cast<double>(value);
    }
  };
  chunk_.weights.resize(batch.rows);
  std::visit([&](auto run) { std::ranges::transform(run, chunk_.weights.begin(), as_number); },
             batch.columns[use]);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const double weight = chunk_.weights[row];
    const bool is_fill = weight > 1 && weight == column.fill;
    if (weight == 0 || (weight >= kLeastWeight && weight <= kGreatestWeight && !is_fill)) continue;
    chunk_.keys[row] = kInvalidKey;
    wrong_rows_.push_back(row);
  }
  record_wrong(batch, use);
}

void RowDecoder::check_texts(const ColumnBatch& batch, std::size_t use) {
  const auto* texts = std::get_if<Texts>(&batch.columns[use]);
  if (texts == nullptr) return;
  std::vector<std::size_t> gap_like;
  for (const std::string_view& label : *texts) {
    if (!is_odd_label(label) || label == settings_.plan.missing_label) continue;
    const std::size_t row = &label - texts->data();
    gap_like.push_back(row);
    if (label.size() <= kMaxLabelBytes) continue;
    throw InputError(fmt::format(
        "{}, column {}, {}: the label has {} bytes, and the limit is {}. Use a shorter identifier.",
        source_->name, in_quotes(uses_[use].name), place_text(source_->is_text, batch.place(row)),
        label.size(), kMaxLabelBytes));
  }
  record(batch, use, gap_like, audit_.columns[use].doubtful);
}

void RowDecoder::read_clusters(const ColumnBatch& batch, std::size_t use) {
  std::vector<std::uint64_t>& hashes = chunk_.clusters;
  decode_hashes(batch.columns[use], *columns_[use], settings_.plan.missing_label, hashes);
  check_texts(batch, use);
  wrong_rows_ = rows_with_lost_digits(batch.columns[use], *columns_[use]);
  record(batch, use, wrong_rows_, audit_.columns[use].shortened);
  wrong_rows_ = rows_with(hashes, hash_label(""));
  for (const std::size_t row : wrong_rows_) chunk_.keys[row] = kInvalidKey;
  record_wrong(batch, use);
}

void RowDecoder::read_labels(const ColumnBatch& batch, std::size_t use, LabelColumn& labels) {
  const std::string& missing = settings_.plan.missing_label;
  if (uses_[use].is_coded) {
    decode_labels(batch.columns[use], *columns_[use], missing, labels);
    if (std::ranges::none_of(labels.texts, is_odd_label)) return;
  } else {
    decode_hashes(batch.columns[use], *columns_[use], missing, labels.hashes);
  }
  check_texts(batch, use);
}

void RowDecoder::read_times(const ColumnBatch& batch, std::size_t use, std::vector<Time>& times) {
  TimeForms forms = decode_times(batch.columns[use], *columns_[use], settings_, times);
  wrong_rows_ = uses_[use].refuse_missing ? rows_with(times, kNoTime) : std::move(forms.unreadable);
  record_wrong(batch, use);
  ColumnFaults& faults = audit_.columns[use];
  faults.counted_times += forms.plain_numbers;
  record(batch, use, forms.packed_numbers, faults.packed);
  record(batch, use, forms.early_numbers, faults.doubtful);
}

void RowDecoder::read_decimals(const ColumnBatch& batch, std::size_t use,
                               std::vector<Decimal>& decimals) {
  wrong_rows_ =
      decode_decimals(batch.columns[use], *columns_[use], settings_.plan.missing_label, decimals);
  std::erase_if(wrong_rows_, [&](std::size_t row) { return chunk_.keys[row] == kInvalidKey; });
  record_wrong(batch, use);
}

void RowDecoder::record(const ColumnBatch& batch, std::size_t use, std::vector<std::size_t>& rows,
                        Fault& fault) {
  if (rows.empty()) return;
  Fault found = {.count = rows.size(), .file = file_, .place = batch.place(rows[0])};
  const auto shown = [&](std::size_t row) {
    return label_at(batch.columns[use], row, *columns_[use]).substr(0, found.value.size() - 1);
  };
  const std::string first = shown(rows[0]);
  std::ranges::copy(first, found.value.begin());
  const auto differs = [&](std::size_t row) {
    const auto same = [&](auto run) { return run[row] == run[rows[0]]; };
    return !std::visit(same, batch.columns[use]) && shown(row) != first;
  };
  found.varied = std::ranges::any_of(rows, differs);
  fault.merge(found);
  rows.clear();
}

void RowDecoder::describe_wrong(const ColumnBatch& batch, std::size_t use) {
  WrongValues& values = audit_.columns[use].values;
  const auto describe = [&]<class Value>(std::span<const Value> run) {
    for (const std::size_t row : wrong_rows_) {
      if (is_gap(run[row])) continue;
      if (uses_[use].role == Role::outcome) values.add_label(label_of(run[row], *columns_[use]));
      if constexpr (std::is_same_v<Value, std::string_view>) {
        const double number = probability_in(run[row], *columns_[use], settings_.scale);
        if (std::isfinite(number)) values.add_number(number);
      } else {
        values.add_number(static_cast<double>(run[row]));
      }
    }
  };
  std::visit(describe, batch.columns[use]);
}

void RowDecoder::record_wrong(const ColumnBatch& batch, std::size_t use) {
  const bool skipped = uses_[use].need != TimeNeed::required ||
                       (settings_.skip_invalid && uses_[use].role <= Role::cluster);
  if (!wrong_rows_.empty() && !skipped) refused_ = true;
  if (!wrong_rows_.empty() && uses_[use].need != TimeNeed::unstated) describe_wrong(batch, use);
  record(batch, use, wrong_rows_, audit_.columns[use].wrong);
}

}  // namespace calsweep::input

#include "slicing/slicer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "input/expressions/selection.hpp"
#include "input/reshape/stages.hpp"
#include "slicing/atom_registry.hpp"
#include "slicing/calendar.hpp"
#include "slicing/deadlines.hpp"
#include "slicing/numbering.hpp"
#include "slicing/packed_texts.hpp"
#include "slicing/pairing.hpp"

namespace calsweep::slicing {
namespace {

void check_dividing_column(std::string_view option, std::string_view column, const Plan& plan,
                           std::span<const input::ListedColumn> columns) {
  if (column.empty()) throw InputError(fmt::format("{} has an empty column name.", option));
  if (input::tells_outcome(column, plan.input, columns)) {
    throw InputError(fmt::format(
        "{} may not use the outcome column, or one that tells the outcome: rows chosen by their "
        "outcome say nothing about calibration.",
        option));
  }
}

SliceAxes axes_of(const Plan& plan, std::span<const input::ListedColumn> columns) {
  SliceAxes axes{{}, !plan.period.empty(), std::string(trimmed(plan.compare)), {}};
  for (const std::string& column : plan.by) {
    check_dividing_column("--by", trimmed(column), plan, columns);
    const std::size_t known = axes.by.size();
    if (input::place_of_column(axes.by, trimmed(column)) < known) {
      throw InputError(fmt::format("--by names the column \"{}\" twice.", column));
    }
  }
  if (!plan.compare.empty()) {
    check_dividing_column("--compare", axes.compare, plan, columns);
    if (same_word(trimmed(plan.input.cluster), "none")) {
      throw InputError(
          "--compare pairs forecasts by cluster, so it cannot go with --cluster none. Name the "
          "column of questions with --cluster.");
    }
  }
  for (const std::string& column : plan.pair_by) {
    check_dividing_column("--pair-by", trimmed(column), plan, columns);
  }
  for (const Population& population : populations_of(plan, columns)) {
    axes.populations.push_back(population.name);
  }
  if (plan.first) axes.populations.emplace_back(kFirstPopulation);
  for (const std::string& column : plan.search)
    check_dividing_column("--search", trimmed(column), plan, columns);
  if (!plan.weight.empty()) check_dividing_column("--weight", plan.weight, plan, columns);
  if (!plan.baseline.empty()) check_dividing_column("--baseline", plan.baseline, plan, columns);
  return axes;
}

/// Many numbers, and not the few whole ones that might name models.
bool look_like_prices(std::span<const std::string> sides) {
  std::size_t fractions = 0;
  for (const std::string& side : sides) {
    const std::string_view label = std::string_view(side).substr(side.find('=') + 1);
    if (!label.empty() && !parse_number(label)) return false;
    fractions += label.empty() || parse_plain_integer(label) ? 0 : 1;
  }
  return fractions >= 10 || sides.size() > 64;
}

/// Numbers the combinations of labels that occur. Returns the first row of each.
std::vector<std::size_t> number_combinations(std::span<const input::LabelColumn* const> columns,
                                             std::span<std::uint32_t> numbers) {
  std::vector<std::size_t> first_rows;
  std::uint64_t combinations = 1;  // Every number is below this.
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::uint64_t labels = columns[at]->texts.size();
    const auto combined = [=, codes = std::span(columns[at]->codes)](std::size_t row) {
      return numbers[row] * labels + codes[row];
    };
    combinations *= labels;
    // Until the last column, numbers that no row has are harmless while they are few.
    if (at + 1 < columns.size() && combinations <= numbers.size()) {
      for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] = combined(row);
    } else {
      first_rows = number_keys(numbers, combinations, combined);
      combinations = first_rows.size();
    }
  }
  return first_rows;
}

}  // namespace

struct Slicer::State {
  State(const Plan& plan, SliceAxes axes)
      : input(plan.input), marks(plan.search, extra), registry(std::move(axes)) {}

  void fill_clusters(input::RowChunk& chunk);
  input::LabelColumn select(const input::RowChunk& chunk, std::size_t population);
  std::vector<AtomId> atoms_of(const std::vector<std::string>& keys);
  [[nodiscard]] std::vector<std::string> notices() const;

  InputPlan input;
  input::ExtraColumns extra;
  SearchMarks marks;
  std::optional<FirstRows> first_rows;
  std::optional<TimeUnit> period;
  std::optional<TimeUnit> cluster_block;
  bool stores_rows = false;  ///< Even if there are no clusters.
  bool deals_rows = false;
  /// Places in a chunk's times.
  std::optional<std::size_t> stored_time, stored_deadline, time_if_late;
  Time as_of = kNoTime;
  std::vector<std::size_t> group_columns;
  std::optional<std::size_t> side_column;
  std::vector<input::Selection> selections;
  Pairing pairing;

  std::shared_mutex mutex;  ///< Taken for a chunk, never for a row. It guards what follows.
  AtomRegistry registry;
  PopulationCounts counts;
};

Slicer::Slicer(const Plan& plan, std::span<const input::ListedColumn> columns)
    : state_(std::make_unique<State>(plan, axes_of(plan, columns))) {
  State& state = *state_;
  if (!plan.period.empty()) state.period = parse_time_unit(plan.period, "--period");
  if (plan.input.cluster.empty()) state.input.cluster = plan.question;
  state.cluster_block = time_block_unit(plan.input.cluster, "--cluster");
  if (state.cluster_block) {
    state.input.cluster = "none";
    state.extra.refuse_missing_time = !same_word(trimmed(plan.input.invalid), "skip");
  }
  if (state.period || state.cluster_block) state.extra.times = {plan.input.time};
  state.extra.weight = plan.weight;
  state.extra.baseline = plan.baseline;
  state.deals_rows = plan.recalibrate;
  state.as_of = given_as_of(plan).value_or(kNoTime);
  if (!plan.deadline.empty()) {
    check_dividing_column("--deadline", trimmed(plan.deadline), plan, columns);
    state.extra.deadline = input::place_of_column(state.extra.times, plan.deadline);
    if (plan.shocks != "none" || plan.recalibrate || plan.monitor || !plan.compare.empty())
      state.stored_deadline = state.extra.deadline;
    const input::ListedColumn* time = input::listed_column(columns, plan.input.time);
    if (plan.late == "drop" &&
        ((time != nullptr && time->fits_forecasts) || plan.input.time != InputPlan().time))
      state.time_if_late = input::place_of_column(state.extra.times, plan.input.time);
  }
  if ((plan.monitor || (plan.recalibrate && plan.deadline.empty())) &&
      (input::kind_of(columns, plan.input.time) || plan.input.time != InputPlan().time)) {
    state.stored_time = input::place_of_column(state.extra.times, plan.input.time);
  }

  const SliceAxes& axes = state.registry.axes();
  for (const std::string& column : axes.by) {
    state.group_columns.push_back(input::place_of_column(state.extra.labels, column));
  }
  if (!axes.compare.empty())
    state.side_column = input::place_of_column(state.extra.labels, axes.compare);
  for (Population& population : populations_of(plan, columns)) {
    state.counts.emplace_back(1 + population.expression.texts.size());
    state.selections.emplace_back(std::move(population.expression), state.extra);
  }
  const std::size_t coded_labels = state.extra.labels.size();  // What follows needs only hashes.
  if (plan.first) {
    FirstRows& first = state.first_rows.emplace();
    const std::string question = question_column(plan, state.input.cluster, columns);
    if (!question.empty()) first.question = input::place_of_column(state.extra.labels, question);
    first.groups = state.group_columns;
    if (state.side_column) first.groups.push_back(*state.side_column);
    first.time = input::place_of_column(state.extra.times, plan.input.time);
  }
  state.pairing = Pairing(plan, state.input.cluster, columns, state.extra);
  state.extra.uncoded_labels = state.extra.labels.size() - coded_labels;
  if (!state.stored_time) state.stored_time = state.pairing.time();
  if (!state.stored_time && has_plain_times(state.input, columns)) {
    const std::size_t known = state.extra.times.size();
    state.stored_time = input::place_of_column(state.extra.times, plan.input.time);
    if (state.stored_time == known) state.extra.last_time = input::TimeNeed::unstated;
  }
  state.stores_rows = plan.recalibrate || !plan.baseline.empty() || !plan.search.empty() ||
                      state.stored_time || state.stored_deadline;
}

void Slicer::set_as_of(Time as_of) { state_->as_of = as_of; }

void Slicer::limit_memory(std::uint64_t bytes, int threads) {
  state_->registry.limit_memory(bytes, threads);
}

FirstRows* Slicer::first_rows() { return state_->first_rows ? &*state_->first_rows : nullptr; }
SearchMarks& Slicer::search_marks() { return state_->marks; }

Slicer::~Slicer() = default;

const InputPlan& Slicer::input_plan() const { return state_->input; }
const input::ExtraColumns& Slicer::extra_columns() const { return state_->extra; }
bool Slicer::makes_clusters() const { return state_->cluster_block.has_value(); }

bool Slicer::has_periods() const { return state_->period.has_value(); }

bool Slicer::deals_rows() const { return state_->deals_rows; }

bool Slicer::tries_temperatures() const {
  // A temperature is for all classes together, so groups must not part them.
  const auto is_class = [](const std::string& column) {
    return input::alike_names(column, input::kClassColumn) ||
           input::alike_names(column, input::kRenamedClassColumn);
  };
  const std::string& classes = state_->input.classes;
  return deals_rows() && !classes.empty() &&
         (classes == "top" || std::ranges::none_of(state_->registry.axes().by, is_class));
}

bool Slicer::divides_rows() const {
  return state_->period || state_->side_column || !state_->group_columns.empty() ||
         !state_->registry.axes().populations.empty();
}

RowFormat Slicer::row_format(bool clustered) const {
  return {.atom = divides_rows(),
          .cluster = clustered || state_->stores_rows,
          .question = state_->pairing.has_questions(),
          .time = state_->stored_time.has_value(),
          .deadline = state_->stored_deadline.has_value(),
          .weight = !state_->extra.weight.empty(),
          .baseline = !state_->extra.baseline.empty(),
          .marks = !state_->marks.values().columns.empty()};
}

std::span<const Time> Slicer::times_of(const input::RowChunk& chunk) const {
  return state_->stored_time ? chunk.times[*state_->stored_time] : std::span<const Time>();
}

std::span<const Time> Slicer::dates_of(const input::RowChunk& chunk) const {
  return state_->stored_deadline ? chunk.times[*state_->stored_deadline] : times_of(chunk);
}

void Slicer::State::fill_clusters(input::RowChunk& chunk) {
  const std::span<const Time> times = chunk.times[0];
  hash_time_blocks(times, *cluster_block, chunk.clusters);
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (times[row] == kNoTime) chunk.keys[row] = kInvalidKey;
  }
}

input::LabelColumn Slicer::State::select(const input::RowChunk& chunk, std::size_t population) {
  const input::Selection::Truths truths = selections[population].apply(chunk);
  input::LabelColumn selected{std::vector<std::uint32_t>(chunk.keys.size()), {"0", "1"}};
  std::ranges::transform(truths.rows, selected.codes.begin(),
                         [](input::Truth truth) { return truth == input::Truth::yes ? 1 : 0; });
  const auto left_out = std::ranges::count(truths.rows, input::Truth::unknown);
  const std::scoped_lock lock(mutex);
  counts[population][0] += static_cast<std::uint64_t>(left_out);
  for (std::size_t text = 0; text < truths.texts_seen.size(); ++text) {
    counts[population][1 + text] += truths.texts_seen[text] ? 1 : 0;
  }
  return selected;
}

std::vector<AtomId> Slicer::State::atoms_of(const std::vector<std::string>& keys) {
  std::vector<AtomId> atoms(keys.size());
  std::vector<std::size_t> unseen;
  {
    const std::shared_lock lock(mutex);
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const auto known = registry.find(keys[key]);
      atoms[key] = known.value_or(0);
      if (!known) unseen.push_back(key);
    }
  }
  if (unseen.empty()) return atoms;
  const std::scoped_lock lock(mutex);
  for (const std::size_t key : unseen) atoms[key] = registry.add(keys[key]);
  return atoms;
}

void Slicer::classify(input::RowChunk& chunk, std::vector<AtomId>& atoms, int /*worker*/) {
  State& state = *state_;
  if (makes_clusters()) state.fill_clusters(chunk);
  if (state.extra.deadline) {
    const auto times =
        state.time_if_late ? chunk.times[*state.time_if_late] : std::span<const Time>();
    hold_back(chunk, chunk.times[*state.extra.deadline], times, state.as_of);
  }
  state.pairing.fill_questions(chunk);
  state.marks.fill(chunk);
  if (!divides_rows()) return;

  // The columns of an atom's key, in its order.
  std::vector<const input::LabelColumn*> columns;
  std::vector<input::LabelColumn> derived;
  derived.reserve(2 + state.selections.size());
  for (const std::size_t column : state.group_columns) columns.push_back(&chunk.labels[column]);
  if (state.period) {
    columns.push_back(&derived.emplace_back(time_blocks(chunk.times[0], *state.period)));
  }
  if (state.side_column) columns.push_back(&chunk.labels[*state.side_column]);
  for (std::size_t population = 0; population < state.selections.size(); ++population) {
    columns.push_back(&derived.emplace_back(state.select(chunk, population)));
  }
  if (state.first_rows) {
    columns.push_back(
        &derived.emplace_back(input::LabelColumn{state.first_rows->select(chunk), {"0", "1"}}));
  }

  atoms.assign(chunk.keys.size(), 0);
  std::vector<std::string> keys;
  for (const std::size_t row : number_combinations(columns, atoms)) {
    std::string& key = keys.emplace_back();
    for (const input::LabelColumn* column : columns)
      pack_text(key, column->texts[column->codes[row]]);
  }
  const std::vector<AtomId> atom_of_combination = state.atoms_of(keys);
  for (AtomId& atom : atoms) atom = atom_of_combination[atom];
}

std::vector<std::string> Slicer::State::notices() const {
  std::vector<std::string> notices = pairing.notices();
  for (std::size_t index = 0; index < selections.size(); ++index) {
    const std::string& name = registry.axes().populations[index];
    const input::Expression& expression = selections[index].expression();
    if (const std::uint64_t rows = counts[index][0]; rows > 0) {
      notices.push_back(fmt::format(
          "Population {} leaves out {} {} for a missing value. \"{}\" has {}.", name, rows,
          rows == 1 ? "row" : "rows", complement_name(name), rows == 1 ? "it" : "them"));
    }
    for (std::size_t text = 0; text < expression.texts.size(); ++text) {
      if (counts[index][1 + text] > 0) continue;
      notices.push_back(fmt::format("Population {} names \"{}\", a label that no row has.", name,
                                    expression.texts[text]));
    }
    if (const double one = input::scale_of(input).one;
        one != 1 && std::ranges::count(expression.steps, input::Operation::probability,
                                       &input::Step::operation) > 0) {
      notices.push_back(fmt::format("In population {}, \"{}\" runs from 0 to {}, as in the file.",
                                    name, input.probability, one));
    }
  }
  return notices;
}

SliceCatalog Slicer::catalog() const {
  SliceCatalog catalog = state_->registry.catalog();
  catalog.notices = state_->notices();
  catalog.searched = state_->marks.values();
  if (look_like_prices(catalog.sides)) {
    catalog.notices.push_back(
        fmt::format("--compare {0} takes each of {1} numbers for a forecaster. To hold the "
                    "forecasts against a column of prices, use --baseline {0}.",
                    state_->registry.axes().compare, catalog.sides.size()));
  }
  return catalog;
}

SeenAtoms Slicer::seen() const {
  const std::vector<std::string_view> keys = state_->registry.keys();
  return {{keys.begin(), keys.end()}, state_->counts};
}

std::vector<AtomId> Slicer::merge(std::span<const SeenAtoms> parts) {
  AtomRegistry merged = state_->registry.emptied();
  for (auto& counts : state_->counts) std::ranges::fill(counts, 0);
  for (const SeenAtoms& part : parts) {
    for (std::size_t population = 0; population < part.counts.size(); ++population) {
      std::vector<std::uint64_t>& counts = state_->counts[population];
      std::ranges::transform(counts, part.counts[population], counts.begin(), std::plus());
    }
    for (const std::string& key : part.keys) merged.add(key);
  }
  std::vector<AtomId> renumbered;
  for (const std::string_view key : state_->registry.keys()) {
    renumbered.push_back(merged.add(std::string(key)));
  }
  state_->registry = std::move(merged);
  return divides_rows() ? renumbered : std::vector<AtomId>{0};
}

}  // namespace calsweep::slicing

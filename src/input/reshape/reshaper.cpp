#include "input/reshape/reshaper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/figure_text.hpp"
#include "core/printable.hpp"
#include "core/words.hpp"
#include "input/decode/advice.hpp"
#include "input/reshape/forecaster_columns.hpp"
#include "input/reshape/stage.hpp"
#include "input/source/column_names.hpp"
#include "input/source/folders.hpp"

namespace calsweep::input {
namespace {

namespace fs = std::filesystem;

/// With fewer, the rows that have no outcome could decide the verdict.
constexpr std::uint64_t kMatchedForEachUnmatched = 3;

bool stacks(const InputPlan& plan) { return !plan.forecasters.empty() || !plan.classes.empty(); }

/// The readers find a header or a table by the probability and the outcome, so they are told
/// columns that those are made of.
InputPlan as_stored(const InputSettings& settings, const Derivations& derivations) {
  InputPlan plan = settings.plan;
  if (const auto stacked = stacked_names(settings); !stacked.empty()) plan.probability = stacked[0];
  if (!plan.events.empty()) plan.outcome = plan.events;
  for (std::string* column : {&plan.probability, &plan.outcome}) {
    if (const auto roots = derivations.roots(*column); !roots.empty()) *column = roots[0];
  }
  return plan;
}

InputPlan as_reshaped(InputPlan plan, const Derivations& derivations) {
  if (!stacks(plan)) return plan;
  const auto is_stacked = [](const auto& name) { return alike_names(name, kStackedProbability); };
  if (plan.forecasters.empty()) plan.probability = kStackedProbability;
  if (!plan.classes.empty() && !scale_of(plan).is_linear()) {  // Stacking converts them.
    if (plan.baseline_scale.empty()) plan.baseline_scale = plan.scale;
    plan.scale = "unit";
  }
  if (std::ranges::none_of(derivations.lineage(plan.probability), is_stacked)) {
    throw InputError(
        "--forecasters gathers its columns in one named probability. Leave out --probability, or "
        "name a column that is derived from that one.");
  }
  return plan;
}

bool times_fit_forecasts(Source& source, const InputPlan& plan) {
  try {
    source.select(std::array{find_column(source, plan.probability, "probability"),
                             find_column(source, plan.time, "time")});
    return true;
  } catch (const InputError&) {
    return false;  // A run that needs these columns is refused when it selects them.
  }
}

std::vector<fs::path> files_of(const Origins& origins) {
  std::vector<fs::path> files(origins.forecasts.size());
  std::ranges::transform(origins.forecasts, files.begin(), &Origin::file);
  return files;
}

/// FILE#TABLE names a table in a file that has several.
std::vector<Origin> question_origins(const std::string& name) {
  std::error_code ignored;
  const std::size_t hash = name.rfind('#');
  if (hash == std::string::npos || fs::exists(name, ignored))
    return Origins(std::vector<fs::path>{name}).forecasts;
  Origin origin = origin_of(name.substr(0, hash));
  origin.open = [open = origin.open, table = name.substr(hash + 1)](const InputSettings& settings) {
    InputPlan plan = settings.plan;
    plan.table = table;
    return open(InputSettings(plan));
  };
  return {origin};
}

}  // namespace

bool reshapes(const InputPlan& plan) {
  return stacks(plan) || !plan.questions.empty() || !plan.derive.empty() || !plan.count.empty();
}

/// One table's stages, as they are put on.
class Reshaper::Assembly {
 public:
  Assembly(Reshaper& owner, std::size_t table, Outcomes outcomes)
      : owner_(owner),
        plan_(owner.given_.plan),
        context_{owner.given_, owner.doubts_, table},
        outcomes_(outcomes),
        source_(owner.origins_.forecasts[table].open(owner.stored_)) {}

  /// JSON Lines may name a column only late in the file, and looking for it takes a pass.
  void find_late_columns(std::span<const std::string> wanted) {
    const auto is_in_sight = [&](const std::string& column) {
      const auto is_it = [&](const Partition& own) { return alike_names(column, own.column); };
      return has_column(source_->columns, column) || alike_names(column, kFileColumn) ||
             alike_names(column, kFolderColumn) ||
             std::ranges::any_of(partitions_of(file()), is_it);
    };
    const auto is_makeable = [&](const std::string& column) {
      return std::ranges::all_of(owner_.derivations_.roots(column), is_in_sight);
    };
    if (stacks(plan_) || !plan_.count.empty() || !std::ranges::all_of(wanted, is_makeable) ||
        !std::ranges::all_of(owner_.derivations_.all(), is_makeable, &Derivation::name)) {
      find_every_column();
    }
  }
  void find_every_column() { source_->find_every_column(); }

  SourcePointer finish(std::span<const std::string> wanted) {
    owner_.uses_names_ |= !partitions_of(file()).empty();
    source_ = with_partitions(std::move(source_), file());
    if (!owner_.question_tables_.empty()) join();
    if (!plan_.count.empty()) count();
    if (stacks(plan_)) stack();
    for (const Derivation& derived : owner_.derivations_.all()) provide(derived.name);
    for (const std::string& column : wanted) provide(column);
    return std::move(source_);
  }

  std::vector<std::string> spent;  ///< Columns that have served to make others.

 private:
  [[nodiscard]] const fs::path& file() const {
    return owner_.origins_.forecasts[context_.file].file;
  }

  /// The column of questions, or the empty text.
  [[nodiscard]] std::string question() const {
    if (!owner_.origins_.question.empty()) return owner_.origins_.question;
    for (const char* usual : {"question", "question_id"}) {
      if (owner_.derivations_.find(usual) != nullptr || has_column(source_->columns, usual))
        return usual;
    }
    const bool is_column =
        plan_.cluster != "none" && !folded_name(plan_.cluster).starts_with("time:");
    return is_column ? plan_.cluster : "";
  }

  void join() {
    const std::string key = question();
    if (key.empty()) {
      throw InputError(fmt::format(
          "{} has no column question or question_id, by which --questions is joined. Its columns "
          "are: {}. Name one with --question.",
          source_->name, name_list(source_->columns)));
    }
    provide(key);
    if (!owner_.questions_) owner_.questions_.emplace(owner_.question_tables_, key, plan_);
    source_ = with_questions(std::move(source_), key, *owner_.questions_, context_);
  }

  /// If stacking would leave nothing to say which rows share an outcome: the number of the file,
  /// whose rows are to be numbered.
  std::optional<std::size_t> numbering() {
    if (!question().empty() || (plan_.forecasters.empty() && plan_.classes != "each")) return {};
    owner_.uses_order_ = true;
    return owner_.earlier_files_ + context_.file;
  }

  void count() {
    provide(plan_.count);
    if (!plan_.events.empty()) provide(plan_.events);
    const std::optional<std::size_t> file_number = numbering();  // Before the source is moved.
    source_ = with_counts(std::move(source_), plan_, file_number);
  }

  void stack() {
    for (const std::string& column : stacked_names(owner_.given_)) provide(column);
    if (!plan_.classes.empty()) provide(plan_.outcome);
    if (const std::optional<std::size_t> file_number = numbering()) {
      source_ = with_row_numbers(std::move(source_), *file_number);
      source_->warnings.emplace_back(
          "There is no question or question_id column, so each row of the file is one question. If "
          "several rows share an outcome, name their column with --question.");
    }
    Stacked result = stacked(std::move(source_), context_, outcomes_ == Outcomes::needed);
    source_ = std::move(result.source);
    std::ranges::move(result.spent, std::back_inserter(spent));
  }

  [[nodiscard]] bool has_all(const std::vector<std::string>& columns) const {
    return std::ranges::all_of(columns,
                               [&](auto& own) { return has_column(source_->columns, own); });
  }

  /// Adds the column if it is one that can be made, after all that it is made of.
  void provide(const std::string& column) {
    const Derivations& derivations = owner_.derivations_;
    const Derivation* derived = derivations.find(column);
    const std::optional<ColumnCall> call = ColumnCall::named(column);
    const std::vector<std::string> ingredients = derivations.ingredients_of(column);
    if (derived == nullptr && !call) return provide_underived(column, ingredients);
    if (!provided_.insert(derived != nullptr ? derived->name : column).second) return;
    if (derived != nullptr && has_column(source_->columns, derived->name)) {
      throw InputError(fmt::format("{} has a column {} already. Give --derive another name.",
                                   source_->name, in_quotes(derived->name)));
    }
    for (const std::string& ingredient : ingredients) provide(ingredient);
    if (outcomes_ == Outcomes::optional && !has_all(ingredients)) return;
    source_ = call ? with_call(std::move(source_), *call, plan_)
                   : with_derived(std::move(source_), derived->name, derived->formula, context_);
    if (call) spent.push_back(column);
  }

  void provide_underived(const std::string& column, const std::vector<std::string>& starred) {
    // Those that are made of stacked columns come after the stacking.
    for (const std::string& derived : starred) {
      if (has_all(owner_.derivations_.roots(derived))) provide(derived);
    }
    if (!has_column(source_->columns, column) && column.find(',') != std::string::npos) {
      for (const std::string& part : comma_list(column)) provide(part);
      source_ = with_key(std::move(source_), column);
      spent.push_back(column);
    }
    source_ = with_list_item(std::move(source_), column);
    provide_name(column);
  }

  void provide_name(const std::string& column) {
    const bool is_file = alike_names(column, kFileColumn);
    if ((!is_file && !alike_names(column, kFolderColumn)) || file().empty() ||
        has_column(source_->columns, column)) {
      return;
    }
    owner_.uses_names_ = true;
    const auto names_of = [&](const FileNames& names) -> const std::vector<std::string>& {
      return is_file ? names.files : names.folders;
    };
    std::vector<LabelledRows> ranges;
    if (owner_.origins_.forecasts.size() == 1) {
      std::vector<fs::path> paths;
      for (const ImportedFile& imported : source_->imported_files)
        paths.push_back(file().parent_path() / imported.path);
      const FileNames names(paths);
      for (std::size_t at = 0; at < paths.size(); ++at)
        ranges.push_back({source_->imported_files[at].end_row, names_of(names)[at]});
    }
    ranges.push_back({.label = names_of(owner_.names_)[context_.file]});
    source_ = with_labels(std::move(source_), column, std::move(ranges));
  }

  Reshaper& owner_;
  const InputPlan& plan_;
  StageContext context_;
  Outcomes outcomes_;
  SourcePointer source_;
  std::set<std::string> provided_;
};

Reshaper::Reshaper(Origins origins, const InputPlan& plan, std::size_t earlier_files)
    : origins_(std::move(origins)),
      given_(plan),
      derivations_(plan.derive),
      stored_(as_stored(given_, derivations_)),
      reshaped_(as_reshaped(plan, derivations_)),
      earlier_files_(earlier_files),
      names_(files_of(origins_)) {
  stored_.memory = origins_.memory;
  for (const std::string& name : derivations_.lineage(plan.probability)) {
    const auto call = ColumnCall::named(name);
    stored_.reads_lists |= call && call->function != ColumnCall::Function::part;
  }
  for (const std::string& name : plan.questions)
    std::ranges::move(question_origins(name), std::back_inserter(question_tables_));
  question_tables_.insert(question_tables_.end(), origins_.questions.begin(),
                          origins_.questions.end());
}

SourcePointer Reshaper::open(std::size_t table, std::span<const std::string> wanted) {
  Assembly assembly(*this, table, Outcomes::needed);
  assembly.find_late_columns(wanted);
  return assembly.finish(wanted);
}

SourcePointer Reshaper::open_whole(std::size_t table, Outcomes outcomes,
                                   std::span<const std::string> wanted) {
  Assembly assembly(*this, table, outcomes);
  assembly.find_every_column();
  SourcePointer source = assembly.finish(wanted);
  if (assembly.spent.empty()) return source;
  auto rest = std::make_unique<Stage>(std::move(source));
  for (const std::string& column : assembly.spent) rest->hide(column);
  return rest;
}

std::vector<ListedColumn> Reshaper::list(std::size_t table) {
  const SourcePointer source = open(table, std::array<std::string, 2>{kFileColumn, kFolderColumn});
  std::vector<ListedColumn> listed;
  std::map<std::string, int> namesakes;
  for (std::size_t at = 0; at < source->columns.size(); ++at) {
    source->sample_column(at);
    const ColumnInfo& column = source->columns[at];
    const bool readable = column.obstacle.empty() && column.width == 1;
    listed.push_back(
        {column.name, column.kind, readable, readable && column.time_obstacle.empty()});
    ++namesakes[folded_name(column.name)];
  }
  for (ListedColumn& column : listed) {
    if (namesakes[folded_name(column.name)] > 1) column.readable = column.readable_as_time = false;
    if (column.readable_as_time && alike_names(column.name, reshaped_.plan.time)) {
      column.fits_forecasts = times_fit_forecasts(*source, reshaped_.plan);
    }
  }
  if (reshapes(given_.plan) || questions_) derivations_.mark_outcome(given_.plan, listed);
  return listed;
}

std::uint64_t Reshaper::hold_questions(std::uint64_t most_bytes) {
  return questions_ ? questions_->load(most_bytes) : 0;
}

std::vector<fs::path> Reshaper::question_files() const {
  std::vector<fs::path> files;
  for (const Origin& table : question_tables_) {
    if (!table.file.empty()) files.push_back(table.file);
  }
  if (!questions_) return files;
  for (fs::path& linked : questions_->linked_files()) files.push_back(std::move(linked));
  return files;
}

std::string Reshaper::identity_of(std::size_t table) const {
  std::string text =
      fmt::format("{} {} {}", uses_order_ ? table : 0, uses_names_ ? names_.files[table] : "",
                  uses_names_ ? names_.folders[table] : "");
  for (const auto& [column, label] : partitions_of(origins_.forecasts[table].file))
    text += fmt::format(" {}={}", column, label);
  return text;
}

ReshapeDoubts Reshaper::take_doubts() { return std::exchange(doubts_.found, {}); }

std::vector<std::string> Reshaper::judge(const ReshapeDoubts& doubts,
                                         std::span<const AuditedFile> files) const {
  const auto where = [&](const Fault& fault) {
    const AuditedFile& file = files[fault.file];
    return fmt::format("{}, {}", file.name, place_text(file.is_text, fault.place));
  };
  std::vector<std::string> warnings;
  if (const Fault& unmatched = doubts.unmatched; unmatched.count > 0 && questions_) {
    if (doubts.matched == 0) {
      throw InputError(fmt::format(
          "No row of the archive has its question in --questions. {} has {}, and the first there "
          "is {}. Labels must agree letter for letter. Name the column that they share with "
          "--question.",
          where(unmatched), in_quotes(unmatched.text()), in_quotes(questions_->first_key)));
    }
    warnings.push_back(fmt::format(
        "{} of {} rows have no match in --questions, and so have gaps in its columns. The first is "
        "{}, at {}.",
        count_text(unmatched.count), count_text(unmatched.count + doubts.matched),
        in_quotes(unmatched.text()), where(unmatched)));
    if (questions_->gives_outcomes() && !given_.unmatched_are_open &&
        kMatchedForEachUnmatched * unmatched.count > doubts.matched) {
      throw InputError(fmt::format(
          "{} The first there is {}. Mend the labels, or if those questions are still open, pass "
          "--unmatched open.",
          warnings.back(), in_quotes(questions_->first_key)));
    }
  }
  if (const Fault& sum = doubts.class_sum; sum.count > 0) {
    warnings.push_back(fmt::format(
        "{}: the classes' probabilities add up to {}, not about {}. That is so in {} {}, which are "
        "read as they stand. Check that every class is named, and no other column.",
        where(sum), sum.text(), given_.scale.one, count_text(sum.count),
        sum.count == 1 ? "row" : "rows"));
  }
  for (const auto& [role, fault] :
       {std::pair(Role::label, doubts.label), {Role::time, doubts.time}}) {
    if (fault.count == 0) continue;
    warnings.push_back(fmt::format("{}: in --derive, {}", where(fault),
                                   doubt_text({role, "NAME"}, fault, given_)));
  }
  return warnings;
}

}  // namespace calsweep::input

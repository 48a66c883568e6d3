// The steps of reshaping. Each takes a source, and throws InputError if it lacks what is needed.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "input/decode/audit.hpp"
#include "input/expressions/column_call.hpp"
#include "input/reshape/question_store.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

inline constexpr const char* kStackedProbability = "probability";
inline constexpr const char* kForecasterColumn = "forecaster";
inline constexpr const char* kClassColumn = "class";
/// Its name if the outcome has taken that one.
inline constexpr const char* kRenamedClassColumn = "forecast_class";
inline constexpr const char* kFileColumn = "source_file";
inline constexpr const char* kFolderColumn = "source_folder";

/// What the stages of all files have noticed.
struct SharedDoubts {
  std::mutex mutex;
  ReshapeDoubts found;
};

/// One file of an archive.
struct StageContext {
  const InputSettings& settings;
  SharedDoubts& doubts;
  std::size_t file = 0;

  /// Counts some rows of the batch as a doubt of that kind.
  void note(Fault ReshapeDoubts::*kind, std::uint64_t rows, std::uint64_t first_place,
            std::string_view first_value) const {
    if (rows == 0) return;
    const std::scoped_lock lock(doubts.mutex);
    (doubts.found.*kind).merge(Fault::of(rows, file, first_place, first_value));
  }
};

using SourcePointer = std::unique_ptr<Source>;

/// The label of the rows from the end of the range before it.
struct LabelledRows {
  std::uint64_t end = UINT64_MAX;
  std::string label;
};
/// The last range must have no end.
SourcePointer with_labels(SourcePointer source, std::string column,
                          std::vector<LabelledRows> ranges);
/// Adds a column for each folder named KEY=VALUE on the way to the file.
SourcePointer with_partitions(SourcePointer source, const std::filesystem::path& file);
/// Adds the column `question`, with a number of its own for each row of each file.
SourcePointer with_row_numbers(SourcePointer source, std::size_t file_number);
SourcePointer with_derived(SourcePointer source, const std::string& column,
                           const std::string& formula, const StageContext& context);
SourcePointer with_questions(SourcePointer source, const std::string& key, QuestionStore& store,
                             const StageContext& context);

SourcePointer with_call(SourcePointer source, const ColumnCall& call, const InputPlan& plan);
/// These two change nothing unless the name is NAME[N] for a text of lists, or a key such as "a,b".
SourcePointer with_list_item(SourcePointer source, const std::string& column);
SourcePointer with_key(SourcePointer source, const std::string& key);
/// Writes each row out as often as --count says. With a file's number, it adds the column
/// `question` as `with_row_numbers` does.
SourcePointer with_counts(SourcePointer source, const InputPlan& plan,
                          std::optional<std::size_t> file_number);

struct Stacked {
  SourcePointer source;
  std::vector<std::string> spent;  ///< The columns that the probabilities came from.
};
/// A row for each forecaster, or for each class or the top one, or both.
Stacked stacked(SourcePointer source, const StageContext& context, bool needs_outcome);

}  // namespace calsweep::input

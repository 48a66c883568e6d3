// Opens an archive's tables in the long form that the plan describes: the file's and folder's
// names, then --questions, then --count, then --forecasters and --classes, with each --derive
// where its columns are.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/formats/origin.hpp"
#include "input/reshape/derivations.hpp"
#include "input/reshape/stages.hpp"

namespace calsweep::input {

/// Whether any option changes the tables' shape.
bool reshapes(const InputPlan& plan);

/// It must outlive the sources that it opens.
class Reshaper {
 public:
  /// `earlier_files` keeps the rows' numbers apart from those of an earlier import.
  Reshaper(Origins origins, const InputPlan& plan, std::size_t earlier_files = 0);

  [[nodiscard]] const Origins& origins() const { return origins_; }
  /// Its `probability` names the column that the opened tables have.
  [[nodiscard]] const InputSettings& settings() const { return reshaped_; }

  /// A table, with the columns `wanted` if they can be found or made.
  SourcePointer open(std::size_t table, std::span<const std::string> wanted);
  enum class Outcomes { needed, optional };
  /// A table to be copied: every column, but for those that were stacked. Without the outcomes,
  /// whatever is made of them is left out.
  SourcePointer open_whole(std::size_t table, Outcomes outcomes = Outcomes::needed,
                           std::span<const std::string> wanted = {});
  std::vector<ListedColumn> list(std::size_t table);

  /// Reads the selected columns of --questions, as `QuestionStore::load` does.
  std::uint64_t hold_questions(std::uint64_t most_bytes);
  /// The files of --questions, and any that hold their selected columns.
  [[nodiscard]] std::vector<std::filesystem::path> question_files() const;

  /// Whether an opened table has the column of its file's or its folder's name.
  [[nodiscard]] bool uses_names() const { return uses_names_; }
  /// What the rows of an opened table owe to its name and its place among the others.
  [[nodiscard]] std::string identity_of(std::size_t table) const;

  /// What has been noticed since the last call.
  ReshapeDoubts take_doubts();
  /// The warnings, or the refusal of a join that matched too little.
  [[nodiscard]] std::vector<std::string> judge(const ReshapeDoubts& doubts,
                                               std::span<const AuditedFile> files) const;

 private:
  class Assembly;

  Origins origins_;
  InputSettings given_;
  Derivations derivations_;
  InputSettings stored_;
  InputSettings reshaped_;
  std::size_t earlier_files_;
  FileNames names_;
  bool uses_names_ = false, uses_order_ = false;
  std::vector<Origin> question_tables_;
  std::optional<QuestionStore> questions_;
  SharedDoubts doubts_;
};

}  // namespace calsweep::input

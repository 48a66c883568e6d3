// What was wrong with the rows, gathered so that no order of reading changes the message.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/decode/row_chunk.hpp"
#include "input/decode/scale_clues.hpp"
#include "input/source/settings.hpp"

namespace calsweep::input {

/// Under --invalid skip, a wrong value in a role up to the cluster is no reason to stop.
enum class Role { probability, outcome, weight, baseline, cluster, label, time, decimal };

struct ColumnUse {
  Role role = Role::label;
  std::string name;
  bool refuse_missing = false;
  TimeNeed need = TimeNeed::required;
  bool is_deadline = false;
  bool is_coded = true;  ///< Of a label.
};

/// The values of one column that share a fault, and the first of them.
struct Fault {
  std::uint64_t count = 0;
  std::uint64_t file = 0;
  std::uint64_t place = 0;
  std::array<char, 71> value{};  ///< Its first bytes, then zeros.
  bool varied = false;           ///< Whether the others are not all the same value.

  static Fault of(std::uint64_t count, std::uint64_t file, std::uint64_t place,
                  std::string_view value);
  [[nodiscard]] std::string_view text() const { return value.data(); }
  void merge(const Fault& other);
};

/// What a column's wrong values are like, from which their cause can be told.
struct WrongValues {
  using Label = std::array<char, 24>;
  std::uint64_t numbers = 0;
  std::uint64_t fractions = 0;
  double least = 0, greatest = 0;  ///< Of the numbers.
  std::array<Label, 6> labels{};   ///< The first in the order of their bytes, and then empty ones.

  void add_number(double number);
  void add_label(std::string_view text);
  void merge(const WrongValues& other);
};

struct ColumnFaults {
  Fault wrong;
  Fault doubtful;  ///< Read by the rules, but perhaps not as the user meant.
  Fault packed;    ///< Times such as 2025042109, which may be Unix seconds or a date and hour,
  std::uint64_t counted_times = 0;  ///< and how many others were read as Unix time.
  Fault shortened;                  ///< Identifiers that have lost digits.
  WrongValues values;
};

/// What reshaping read by the rules, but perhaps not as the user meant.
struct ReshapeDoubts {
  std::uint64_t matched = 0;  ///< Rows that --questions has,
  Fault unmatched;            ///< and those that it lacks.
  Fault class_sum;
  Fault label, time;  ///< In the columns of a formula.

  void merge(const ReshapeDoubts& other);
};

struct RowTotals {
  std::uint64_t rows = 0;
  std::uint64_t rounded = 0;
  std::uint64_t yes = 0, no = 0, minus_one = 0;  ///< Outcomes.
  std::uint64_t no_quotes = 0;                   ///< Baselines of exactly 0 or 1.
  Fault ragged;
  ReshapeDoubts reshaping;
};

struct Audit {
  RowTotals totals;
  std::vector<ScaleClues> probabilities, baselines;  ///< One for each table.
  std::vector<ColumnFaults> columns;                 ///< One for each use.
  std::vector<std::uint64_t> digests;                ///< One for each file that is checksummed.

  void merge(const Audit& other);
  [[nodiscard]] std::string pack() const;
  /// Takes the packed form of an audit of the same shape.
  void unpack(std::string_view bytes);
};

struct AuditedFile {
  std::string name;
  bool is_text = false;
};

struct Complaints {
  std::vector<std::string> refusals;
  std::vector<std::string> warnings;
};

/// The warning that rows were left out under --ragged skip.
std::string ragged_warning(const Fault& ragged, std::string_view first_file);

Complaints judge(const Audit& audit, std::span<const ColumnUse> uses,
                 std::span<const AuditedFile> files, const InputSettings& settings);

}  // namespace calsweep::input

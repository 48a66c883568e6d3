// What was wrong with the rows, gathered so that no order of reading changes the message.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/decode/row_chunk.hpp"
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
};

/// The values of one column that share a fault, and the first of them.
struct Fault {
  std::uint64_t count = 0;
  std::uint64_t file = 0;
  std::uint64_t place = 0;
  std::array<char, 71> value{};  ///< Its first bytes, then zeros.
  bool varied = false;           ///< Whether the others are not all the same value.

  void merge(const Fault& other);
};

struct ColumnFaults {
  Fault wrong;
  Fault doubtful;  ///< Read by the rules, but perhaps not as the user meant.
};

struct RowTotals {
  std::uint64_t rows = 0;
  std::uint64_t rounded = 0;
  std::uint32_t largest_tick = 0;  ///< Kept under --percent only.
  std::uint32_t outcome_flags = 0;
  Fault ragged;
};

struct Audit {
  RowTotals totals;
  std::vector<ColumnFaults> columns;   ///< One for each use.
  std::vector<std::uint64_t> digests;  ///< One for each file that is checksummed.

  void merge(const Audit& other);
  [[nodiscard]] std::string pack() const;
  /// Takes the packed form of an audit of the same shape.
  void unpack(std::string_view bytes);
};

struct AuditedFile {
  std::string name;
  bool is_text = false;
};

struct Verdict {
  std::vector<std::string> refusals;
  std::vector<std::string> warnings;
};

/// The warning that rows were left out under --ragged skip.
std::string ragged_warning(const Fault& ragged, std::string_view first_file);

Verdict judge(const Audit& audit, std::span<const ColumnUse> uses,
              std::span<const AuditedFile> files, const InputSettings& settings);

}  // namespace calsweep::input

// How long one core would take over the part of a job that a GPU can take over.
#pragma once

#include <cstdint>
#include <span>

#include "core/rule.hpp"
#include "engine/store/stored_rows.hpp"
#include "runtime/team.hpp"

namespace calsweep::pipeline {

/// What is known of a job before its rows are read.
struct Workload {
  std::uint64_t rows = 0;  ///< Of one rank.
  bool clustered = false;
  bool sliced = false;
  std::int64_t replicates = 0;
  std::span<const Rule> rules;
};

/// It errs high for clustered rows, since it takes each row for an entry at the slower rate.
double guessed_core_seconds(const Workload& workload);

/// For one rank's equal share of the rows that were read. Every rank calls it, and gets the same.
double core_seconds(const Workload& workload, const engine::StoredRows& rows, runtime::Team& team);

}  // namespace calsweep::pipeline

// The analysis with every choice open: for the public API, MPI, the self-check and tests.
#pragma once

#include "calsweep/analyze.hpp"
#include "core/table_piece.hpp"
#include "input/formats/origin.hpp"
#include "kernels/backend.hpp"
#include "runtime/team.hpp"

namespace calsweep::pipeline {

inline constexpr std::int64_t kMaxReplicates = 1'000'000;

/// Throws InputError if the plan could run on no archive.
void check_plan(const Plan& plan);

/// Only rank 0 calls the sink. Without a backend, `resources.device` chooses one.
RunRecord run_engine(const input::Origins& source, const Plan& plan, const Resources& resources,
                     const RowSink& sink, runtime::Team& team,
                     const kernels::Backend* backend = nullptr);

/// The same in one process, with the tables kept in memory.
Results collect_tables(const input::Origins& source, const Plan& plan, const Resources& resources,
                       const kernels::Backend* backend = nullptr);

}  // namespace calsweep::pipeline

// The held-out recalibration test. docs/recalibration.md describes it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "core/result_rows.hpp"
#include "input/archive.hpp"

namespace calsweep::analyses {

using OpenArchive =
    std::function<std::unique_ptr<input::Archive>(const InputPlan&, const input::ExtraColumns&)>;

struct Recalibration {
  Rows<RecalibrationRow> scores;
  Rows<RecalibrationMapRow> maps;
  std::vector<std::string> notices;
};

/// Tests each population and group over all periods. It reads the archive by itself: once if the
/// resolved rows fit in `memory` bytes, and otherwise several times.
Recalibration recalibrate(const OpenArchive& open, std::span<const input::ListedColumn> columns,
                          Plan plan, input::ReadOptions options, std::size_t memory);

}  // namespace calsweep::analyses

// The public API, over the engine.
#include "calsweep/analyze.hpp"

#include "pipeline/run_engine.hpp"

namespace calsweep {

RunRecord analyze(const std::vector<std::filesystem::path>& files, const Plan& plan,
                  const Resources& resources, const TableSink& sink) {
  runtime::Team alone;
  const auto as_table = [&](const TablePiece& piece) { sink(piece.table()); };
  return pipeline::run_engine(files, plan, resources, as_table, alone);
}

Results analyze(const std::vector<std::filesystem::path>& files, const Plan& plan,
                const Resources& resources) {
  return pipeline::collect_tables(files, plan, resources);
}

Results analyze(const Forecasts& arrays, const Plan& plan, const Resources& resources) {
  return pipeline::collect_tables(arrays, plan, resources);
}

}  // namespace calsweep

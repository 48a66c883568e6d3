#include "pipeline/run_engine.hpp"

namespace calsweep::pipeline {
namespace {

void append_rows(Table& table, const Table& rows) {
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::visit(
        [&]<class Values>(Values& values) {
          const auto& more = std::get<Values>(rows.columns[column].values);
          values.insert(values.end(), more.begin(), more.end());
        },
        table.columns[column].values);
  }
}

}  // namespace

Results collect_tables(const input::Origins& source, const Plan& plan, const Resources& resources,
                       const kernels::Backend* backend) {
  Results results;
  const auto keep = [&](const TablePiece& piece) {
    Table rows = piece.table();
    Table& table = results.tables[rows.name];
    if (table.columns.empty()) {
      table = std::move(rows);
    } else {
      append_rows(table, rows);
    }
  };
  runtime::Team alone;
  results.record = run_engine(source, plan, resources, keep, alone, backend);
  return results;
}

}  // namespace calsweep::pipeline

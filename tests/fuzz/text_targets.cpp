#include <fstream>
#include <optional>
#include <stdexcept>

#include "apps/import/import.hpp"
#include "apps/inspect/inspect.hpp"
#include "input/archive.hpp"
#include "input/source/column.hpp"
#include "targets.hpp"

namespace calsweep {
namespace {

using namespace apps;
using namespace input;

namespace fs = std::filesystem;
using Rows = std::vector<std::pair<ForecastKey, std::uint64_t>>;

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

std::optional<Rows> rows_of(const fs::path& file, const InputPlan& plan) {
  Rows rows;
  try {
    Archive({&file, 1}, plan, {}).read({}, [&](RowChunk& chunk, int) {
      for (std::size_t row = 0; row < chunk.keys.size(); ++row) {
        rows.emplace_back(chunk.keys[row], chunk.clusters.empty() ? 0 : chunk.clusters[row]);
      }
    });
  } catch (const InputError&) {
    return std::nullopt;
  }
  return rows;
}

InputPlan plan_from(unsigned bits) {
  InputPlan plan;
  plan.percent = (bits & 1) != 0;
  plan.invalid = (bits & 2) != 0 ? "refuse" : "skip";
  plan.ragged = (bits & 4) != 0 ? "pad" : (bits & 8) != 0 ? "skip" : "refuse";
  if ((bits & 16) != 0) plan.date_order = "dmy";
  if ((bits & 32) != 0) plan.encoding = "latin1";
  if ((bits & 64) != 0) plan.header_line = 2;
  if ((bits & 128) != 0) plan.quote = (bits & 16) != 0 ? "'" : "none";
  return plan;
}

}  // namespace

void fuzz_spelling(std::string_view bytes) {
  if (const auto time = parse_time(bytes); time && TimeScale{1000}.time_of(*time)) {
    require(parse_time(time_label(*time)) == time, "a time's label reads back");
  }
  const auto number = parse_number(trimmed(bytes));
  if (number) {
    const auto again = parse_number(number_label(number->value));
    require(again && again->value == number->value, "a number's label reads back");
  }
  require(number || !parse_decimal(bytes), "a decimal is a number");
  if (const auto scale = parse_time_scale(bytes)) {
    require(scale->time_of(0.0) == scale->time_of(std::int64_t{0}), "an epoch is one time");
  }
}

void fuzz_text(std::string_view bytes, const fs::path& folder) {
  if (bytes.empty()) return;
  ImportJob job;
  job.plan = plan_from(static_cast<unsigned char>(bytes[0]));
  job.files = {folder / "input"};
  job.out = folder / "imported.h5";
  job.force = true;
  std::ofstream(job.files[0], std::ios::binary) << bytes.substr(1);
  std::optional<Rows> direct = rows_of(job.files[0], job.plan);
  try {
    Plan given;
    given.input = job.plan;
    inspect_files(job.files, given, 1);
    import_archive(job);
  } catch (const InputError&) {
    return;
  }
  if (!direct) return;
  require(rows_of(job.out, job.plan) == direct, "an import gives the file's rows");
  job.append = true;
  import_archive(job);
  const Rows once = *direct;
  direct->insert(direct->end(), once.begin(), once.end());
  require(rows_of(job.out, job.plan) == direct, "an append gives both files' rows");
}

}  // namespace calsweep

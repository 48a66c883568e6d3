#include <algorithm>
#include <chrono>
#include <fstream>
#include <optional>
#include <stdexcept>

#include "apps/import/import.hpp"
#include "calsweep/analyze.hpp"
#include "plan/plan_file.hpp"
#include "targets.hpp"

namespace calsweep {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kSeparator = "\n---\n";

std::filesystem::path write_part(const std::filesystem::path& file, std::string_view& rest) {
  const std::size_t end = std::min(rest.find(kSeparator), rest.size());
  std::ofstream(file, std::ios::binary) << rest.substr(0, end);
  rest.remove_prefix(std::min(end + kSeparator.size(), rest.size()));
  return file;
}

/// The resolved rows of each slice, or nothing if the job is refused.
std::optional<std::vector<std::int64_t>> slice_counts(const std::filesystem::path& file,
                                                      const Plan& plan) {
  try {
    Resources resources;
    resources.device = "cpu";
    resources.threads = 1;
    resources.memory = std::uint64_t{1} << 30;
    // One counted row may stand for billions.
    resources.stop = [end = Clock::now() + std::chrono::seconds(5)] { return Clock::now() > end; };
    return analyze({file}, plan, resources).tables.at("slices").integers("resolved");
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const StoppedEarly&) {
    return std::nullopt;
  } catch (const MachineError&) {
    return std::nullopt;
  }
}

}  // namespace

void fuzz_expression(std::string_view bytes, const std::filesystem::path& folder) {
  std::string_view rows =
      "probability,outcome,market,model,time,flag,runs\n"
      "0.2,0,0.25,a-7,2025-01-31,true,[1 2]\n0.9,1,,b,2025-02-01 12:00,false,[]\n"
      "1,1,-1e300,,1970-01-01,,\n0.5,,0,c,,true,[0.5 nan 3]\n";
  const std::filesystem::path file = write_part(folder / "fixed.csv", rows);
  Plan selecting;
  selecting.sweep = "none";
  selecting.replicates = 0;
  Plan deriving = selecting;
  selecting.population = {"p@1: " + std::string(bytes)};
  deriving.input.derive = {"d: " + std::string(bytes)};
  deriving.by = {"d"};
  for (const Plan& plan : {selecting, deriving}) {
    const auto counts = slice_counts(file, plan);
    if (counts && (counts->front() != 3 || std::ranges::max(*counts) != 3))
      throw std::logic_error("an expression leaves the full population as it is");
  }
}

void fuzz_job(std::string_view bytes, const std::filesystem::path& folder) {
  const std::filesystem::path plan_file = write_part(folder / "plan.toml", bytes);
  const std::filesystem::path forecasts = write_part(folder / "forecasts", bytes);
  const std::filesystem::path questions = write_part(folder / "questions", bytes);
  try {
    Plan plan = plan::read_plan_file(plan_file).plan;
    plan.replicates = std::min<std::int64_t>(plan.replicates, 32);
    std::ranges::fill(plan.input.questions, questions.string());
    if (!slice_counts(forecasts, plan) && !plan.input.count.empty()) return;
    apps::ImportJob job;
    job.files = {forecasts};
    job.out = folder / "imported.h5";
    job.plan = plan.input;
    job.question = plan.question;
    job.force = true;
    apps::import_archive(job);
  } catch (const InputError&) {
    return;
  }
}

}  // namespace calsweep

#include "apps/cli/analysis_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "apps/cli/program.hpp"
#include "apps/cli/progress.hpp"
#include "apps/cli/result_writer.hpp"
#include "apps/cli/run_json.hpp"
#include "apps/cli/stop_signals.hpp"
#include "core/printable.hpp"
#include "results/files/staging_folder.hpp"

namespace calsweep::apps {
namespace {

constexpr std::int64_t kMaxThreads = 1024;

/// On a cluster /tmp is often small or held in memory, and the results' disk is neither.
std::filesystem::path spill_folder_for(const std::filesystem::path& out) {
  const char* const temporary = std::getenv("TMPDIR");
  if (temporary != nullptr && *temporary != '\0') return temporary;
  std::filesystem::path folder = results::resolve_destination(out).parent_path();
  std::error_code ignored;
  while (!is_directory(folder, ignored) && folder.has_relative_path()) {
    folder = folder.parent_path();
  }
  return folder;
}

/// Each folder must hold nothing but its own files.
void require_apart(const plan::Instructions& instructions) {
  std::error_code ignored;  // The checkpoint says what is wrong with its folder.
  const auto out = results::resolve_destination(instructions.out);
  const auto saved =
      weakly_canonical(std::filesystem::absolute(instructions.checkpoint + "/."), ignored);
  const auto [in_out, in_saved] = std::ranges::mismatch(out, saved);
  if (saved.empty() || (in_out != out.end() && in_saved != saved.end() && !in_saved->empty())) {
    return;
  }
  throw InputError(fmt::format(
      "--checkpoint {} and --out {} lie one inside the other. Name two folders side by side.",
      instructions.checkpoint, instructions.out));
}

}  // namespace

Resources resources_of(const plan::Instructions& instructions) {
  if (instructions.threads < 0 || instructions.threads > kMaxThreads) {
    throw InputError(fmt::format("--threads is {}. Give 1 to {}, or 0 for all the CPUs granted.",
                                 instructions.threads, kMaxThreads));
  }
  Resources resources;
  resources.device = instructions.device;
  resources.threads = static_cast<int>(instructions.threads);
  resources.memory = plan::parse_memory_size(instructions.memory);
  if (!instructions.out.empty()) resources.spill_folder = spill_folder_for(instructions.out);
  if (!instructions.out.empty() && !instructions.checkpoint.empty()) require_apart(instructions);
  resources.checkpoint = instructions.checkpoint;
  resources.checkpoint_seconds = instructions.checkpoint_seconds;
  return resources;
}

RunRecord run_analysis(const AnalysisRequest& request, const Engine& engine) {
  const auto elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Progress progress(stderr, isatty(STDERR_FILENO) != 0);
  Resources resources = resources_of(request.instructions);
  resources.stop = watch_stop_signals(request.instructions);
  resources.progress = [&](std::string_view phase, double done) {
    progress.update(phase, done, elapsed());
  };
  resources.notice = [&](std::string_view message) { progress.note(message); };

  ResultWriter writer(request.instructions);
  results::Summary summary(request.instructions.plan.confidence);
  RunRecord record = engine(resources, [&](const TablePiece& rows) {
    writer.add(rows);
    summary.add(rows);
  });
  const RunAccount account = account_of(request, summary, record, elapsed());
  writer.publish(account);
  progress.clear();
  const std::string text = fmt::format("{}The results are in {}\n", account.summary,
                                       printable(request.instructions.out));
  std::fputs(text.c_str(), stdout);
  return record;
}

void enforce_fail_if(const RunRecord& record) {
  constexpr std::size_t kNamed = 20;
  const std::span<const std::string> failed = record.failed_slices;
  if (failed.empty()) return;
  std::fflush(stdout);
  throw ConditionMet(fmt::format(
      "{} --fail-if:\n  {}{}",
      failed.size() == 1 ? "1 slice meets" : fmt::format("{} slices meet", failed.size()),
      fmt::join(failed.first(std::min(failed.size(), kNamed)), "\n  "),
      failed.size() > kNamed ? "\n  and more, which run.json lists" : ""));
}

}  // namespace calsweep::apps

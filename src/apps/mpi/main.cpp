// calsweep-mpi. Rank 0 reads the command line and the plan, hands the job to the others, and is
// the only one that prints or writes.
#include <fmt/core.h>

#include <cstdlib>

#include "apps/cli/analyze_command.hpp"
#include "apps/cli/stop_signals.hpp"
#include "apps/mpi/mpi_team.hpp"
#include "pipeline/run_engine.hpp"

namespace calsweep::apps {
namespace {

namespace fs = std::filesystem;

struct Order {
  std::vector<std::string> files;  ///< None if there is no job, as after --help.
  plan::Instructions instructions;

  void members(auto& visit) {
    visit(files);
    for (const plan::Setting& setting : plan::settings_of(instructions)) {
      std::visit([&](auto* member) { visit(*member); }, setting.member);
    }
  }
};

Order hand_out(const Order& order, runtime::Team& team) {
  return runtime::unpack<Order>(
      team.gather(team.rank() == 0 ? runtime::pack(order) : runtime::Bytes())[0]);
}

/// Under a launcher of another MPI, each process would do the whole job alone.
void require_one_team(const runtime::Team& team) {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* const started = std::getenv(name);
    if (started == nullptr) continue;
    if (team.size() > 1 || std::atoi(started) <= 1) return;
    throw MachineError(fmt::format(
        "{} processes were started ({}), but MPI joined none of them. Use srun --mpi=pmix, or the "
        "mpirun of the MPI that calsweep-mpi was built with.",
        started, name));
  }
}

/// A name may stand for another file on each host, as under /tmp.
void require_same_files(const std::vector<fs::path>& files, runtime::Team& team) {
  std::vector<std::uintmax_t> sizes;
  sizes.reserve(files.size());
  std::error_code missing;  // The reader says so.
  for (const fs::path& file : files) sizes.push_back(fs::file_size(file, missing));
  const std::vector<std::uintmax_t> first = team.gather_values(sizes)[0];
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (sizes[at] == first[at] || !fs::exists(files[at], missing)) continue;
    throw InputError(
        fmt::format("{} is not the file that rank 0 has under that name. Put the archive on a "
                    "file system that all hosts share.",
                    files[at].string()));
  }
}

RunRecord run_share(const Order& order, Resources resources, const RowSink& sink, MpiTeam& team) {
  resources.stop = [&team, signalled = resources.stop] {
    return (signalled && signalled()) || team.alarmed();
  };
  const std::vector<fs::path> files(order.files.begin(), order.files.end());
  require_same_files(files, team);
  return pipeline::run_engine(files, order.instructions.plan, resources, sink, team);
}

ExitStatus lead(int argc, char** argv, MpiTeam& team) {
  Order order;
  const auto analyze = [&](const AnalysisRequest& request) {
    require_one_team(team);
    order = hand_out({{request.files.begin(), request.files.end()}, request.instructions}, team);
    RunRecord record;
    team.together([&] {
      record = run_analysis(request, [&](const Resources& resources, const RowSink& sink) {
        return run_share(order, resources, sink, team);
      });
    });
    enforce_fail_if(record);
  };
  const ExitStatus status =
      run_program(argc, argv, [&](CLI::App& program) { add_analyze_command(program, analyze); });
  if (order.files.empty()) hand_out(order, team);
  return status;
}

ExitStatus follow(MpiTeam& team) {
  const Order order = hand_out({}, team);
  if (order.files.empty()) return kDone;
  try {
    team.together([&] {
      Resources resources = resources_of(order.instructions);
      resources.stop = watch_stop_signals(order.instructions);
      run_share(order, resources, {}, team);
    });
    return kDone;
  } catch (const std::exception&) {
    return kMachineFailed;  // Rank 0 has the same error, and reports it.
  }
}

ExitStatus run_rank(int argc, char** argv) {
  hold_stop_signals();
  const MpiSession session;
  MpiTeam team;
  const ExitStatus status = team.rank() == 0 ? lead(argc, argv, team) : follow(team);
  // A launcher ends every rank once one fails, so none leaves before rank 0 has spoken.
  return team.gather_values(status)[0];
}

}  // namespace
}  // namespace calsweep::apps

int main(int argc, char** argv) try { return calsweep::apps::run_rank(argc, argv); } catch (...) {
  return calsweep::apps::report_failure(std::current_exception());
}

// How fast synthetic archives are read and imported, checksums included, from the page cache.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <fmt/os.h>
#include <omp.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "apps/import/import.hpp"
#include "apps/simulate/simulate.hpp"
#include "input/archive.hpp"
#include "input/source/time_scale.hpp"

namespace calsweep {
namespace {

using namespace apps;
using namespace input;

namespace fs = std::filesystem;
using MakeFile = void (*)(const fs::path&);

Simulation clustered(std::int64_t rows) {
  Simulation simulation;
  simulation.rows = rows;
  simulation.questions = rows / 10;
  simulation.shuffled = true;
  return simulation;
}

void make_continuous(const fs::path& file) {
  Simulation simulation;
  simulation.rows = 50'000'000;
  simulation.questions = 0;
  simulation.decimals.reset();
  write_simulated_archive(simulation, {{"model", "time", "market"}}, file, false, 0);
}

template <bool Packed>
void make_clustered(const fs::path& file) {
  const ArchiveFormat format = {{"model", "time", "market"}, false, Packed, Packed};
  write_simulated_archive(clustered(10'000'000), format, file, false, 0);
}

enum class Format { csv, quoted_csv, json_lines };

template <Format Chosen>
void make_text(const fs::path& file) {
  constexpr std::string_view kCsv = "q{},{},{},{},{},{}\n";
  constexpr std::string_view kQuoted = "\"q{}\",\"{}\",{},{},{},{}\n";
  constexpr std::string_view kJson =
      R"({{"question": "q{}", "model": "{}", "time": "{}", "probability": {}, "outcome": {}, )"
      R"("market": {}}})"
      "\n";
  const SimulatedRows rows = simulate(clustered(3'000'000));
  auto out = fmt::output_file(file.string());
  if (Chosen != Format::json_lines) out.print("question,model,time,probability,outcome,market\n");
  for (std::size_t row = 0; row < rows.time.size(); ++row) {
    out.print(fmt::runtime(std::array{kCsv, kQuoted, kJson}[static_cast<int>(Chosen)]),
              rows.question[row], rows.model[row], time_label(rows.time[row] * 1'000'000),
              rows.probability[row], int{rows.outcome[row]}, rows.market[row]);
  }
}

/// A temporary file for the length of one benchmark.
class MadeFile {
 public:
  explicit MadeFile(MakeFile make) {
    std::string pattern = fs::temp_directory_path() / "calsweep-bench-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw MachineError("Cannot make a temporary folder.");
    path = fs::path(pattern) / "input";
    make(path);
  }
  MadeFile(const MadeFile&) = delete;
  MadeFile& operator=(const MadeFile&) = delete;
  ~MadeFile() {
    std::error_code ignored;
    fs::remove_all(path.parent_path(), ignored);
  }

  void count_bytes(benchmark::State& state) const {
    state.counters["MB"] = {static_cast<double>(fs::file_size(path)) / 1e6,
                            benchmark::Counter::kIsIterationInvariantRate};
  }

  fs::path path;
};

void reading(benchmark::State& state, MakeFile make) {
  const MadeFile file(make);
  ReadOptions options;
  options.threads = omp_get_max_threads();
  for ([[maybe_unused]] auto turn : state) {
    Archive({&file.path, 1}, {}, {}).read(options, [](RowChunk& chunk, int) {
      benchmark::DoNotOptimize(chunk.keys.data());
    });
  }
  file.count_bytes(state);
}

void importing(benchmark::State& state, MakeFile make) {
  const MadeFile file(make);
  ImportJob job;
  job.files = {file.path};
  job.out = file.path.parent_path() / "archive.h5";
  job.force = true;
  job.threads = omp_get_max_threads();
  for ([[maybe_unused]] auto turn : state) import_archive(job);
  file.count_bytes(state);
}

void three_times(benchmark::internal::Benchmark* timed) {
  timed->UseRealTime()->Unit(benchmark::kMillisecond)->Iterations(3);
}

BENCHMARK_CAPTURE(reading, 50M_float64, make_continuous)->Apply(three_times);
BENCHMARK_CAPTURE(reading, 10M_integer_ids, make_clustered<false>)->Apply(three_times);
BENCHMARK_CAPTURE(reading, 10M_gzip_text_ids, make_clustered<true>)->Apply(three_times);
BENCHMARK_CAPTURE(reading, 3M_csv, make_text<Format::csv>)->Apply(three_times);
BENCHMARK_CAPTURE(reading, 3M_quoted_csv, make_text<Format::quoted_csv>)->Apply(three_times);
BENCHMARK_CAPTURE(reading, 3M_json_lines, make_text<Format::json_lines>)->Apply(three_times);
BENCHMARK_CAPTURE(importing, 3M_csv, make_text<Format::csv>)->Apply(three_times);
BENCHMARK_CAPTURE(importing, 3M_quoted_csv, make_text<Format::quoted_csv>)->Apply(three_times);
BENCHMARK_CAPTURE(importing, 3M_json_lines, make_text<Format::json_lines>)->Apply(three_times);

}  // namespace
}  // namespace calsweep

BENCHMARK_MAIN();

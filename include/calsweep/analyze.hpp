// The main job: a plan and an archive in, tables out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "calsweep/error.hpp"
#include "calsweep/forecasts.hpp"
#include "calsweep/plan.hpp"
#include "calsweep/table.hpp"

namespace calsweep {

/// Where and how the work runs. Nothing here changes the tables.
struct Resources {
  std::string device = "auto";  ///< "auto", "cpu", "cuda" or "cuda:INDEX".
  int threads = 0;              ///< 0: the CPUs granted to the process.
  std::uint64_t memory = 0;     ///< Bytes of host memory. 0: most of what is granted.
  /// Where rows that do not fit in memory go. Empty: the system's temporary folder.
  std::filesystem::path spill_folder;
  /// Where progress is saved, and taken up again. Empty: nowhere.
  std::filesystem::path checkpoint;
  double checkpoint_seconds = 60;  ///< The time between saves.
  /// Asked often, from any thread. If it says yes, the run saves and throws StoppedEarly.
  std::function<bool()> stop;
  /// Told the current phase and the share of it that is done, from one thread at a time.
  std::function<void(std::string_view phase, double done)> progress;
  /// Told each warning, and each choice that was made for the user.
  std::function<void(std::string_view message)> notice;
};

struct InputRecord {
  std::string name;
  std::uint64_t bytes = 0;
  /// "xxh3-64:" and the file's digest in hexadecimal. Above 64 MiB, "xxh3-64-sum:" and the sum of
  /// the digests of its 64 MiB pieces, each seeded with its number from 0.
  std::string checksum;
  /// Empty for a file of the archive. "linked" for one that such a file takes columns from, and
  /// "questions" for one that is joined.
  std::string role = {};
};

/// What a run read and how it worked.
struct RunRecord {
  std::vector<InputRecord> inputs;
  std::uint64_t rounded_values = 0;  ///< Probabilities that the rounding policy changed.
  std::string cluster;               ///< The unit resampled: a column, "time:UNIT" or "none".
  std::string resampling;            ///< The method, in words.
  bool pooled_strata = false;        ///< Whether neighbouring probabilities shared a draw.
  std::string device;
  int threads = 0;
  std::uint64_t memory = 0;
  std::uint64_t spilled_bytes = 0;
  int ranks = 1;
  std::uint64_t exchanged_bytes = 0;  ///< Sent by all ranks to one another.
  std::vector<std::string> notices;
  std::vector<std::pair<std::string, double>> phase_seconds;
  std::string as_of;  ///< Where there are deadlines: the time by which a question must be due.
  std::vector<std::string> failed_slices;  ///< Those that meet `Plan::fail_if`.
  bool found_question = false;             ///< Whether the data, and not a name, chose `cluster`.
};

/// Takes each table in pieces of whole slices, in order. Pieces of different tables interleave.
using TableSink = std::function<void(const Table& rows)>;

/// Streams the tables of the files, which are one archive. Throws InputError or MachineError.
RunRecord analyze(const std::vector<std::filesystem::path>& files, const Plan& plan,
                  const Resources& resources, const TableSink& sink);

struct Results {
  std::map<std::string, Table> tables;  ///< "bins", "rules", "slices", "histogram" and so on.
  RunRecord record;
};

/// These two keep the tables in memory.
Results analyze(const std::vector<std::filesystem::path>& files, const Plan& plan,
                const Resources& resources = {});
Results analyze(const Forecasts& arrays, const Plan& plan, const Resources& resources = {});

}  // namespace calsweep

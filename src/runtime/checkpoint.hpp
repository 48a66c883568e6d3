// Saved progress: a folder with a file for each analysis of each slice. A later run reads the
// archive again, and does only the work that is missing.
#pragma once

#include <dirent.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "calsweep/analyze.hpp"
#include "runtime/reporter.hpp"
#include "runtime/team.hpp"

namespace calsweep::runtime {

/// Raise it whenever a saved state changes its layout or its meaning.
inline constexpr int kCheckpointVersion = 3;

class Checkpoint {
 public:
  /// Does nothing if there is no folder. Throws InputError if the folder holds anything but a
  /// checkpoint of this plan, or if another run is using it.
  Checkpoint(const Resources& resources, const std::string& plan_sha256, Team& team,
             Reporter& reporter);

  /// Takes what each input is known by. Throws InputError if the checkpoint is of others.
  void match_inputs(std::vector<std::string> inputs);

  [[nodiscard]] bool is_on() const { return !folder_.empty(); }
  /// Whether the time between saves has passed.
  [[nodiscard]] bool is_due() const { return is_on() && Clock::now() - last_save_ >= interval_; }

  /// Every rank calls this, and gets what rank 0 finds. A damaged file counts as none, with a
  /// notice.
  std::optional<Bytes> load(const std::string& name);
  /// Only rank 0's call writes.
  void save(const std::string& name, const Bytes& contents);

 private:
  using Clock = std::chrono::steady_clock;

  /// What the states belong to. It is written with the first of them, so a run that fails before
  /// it has any leaves the folder free for a corrected plan.
  struct Identity {
    std::string program_version;
    std::string plan_sha256;
    std::vector<std::string> inputs;

    void members(auto& visit) { visit(program_version, plan_sha256, inputs); }
  };

  void lock_folder();
  [[nodiscard]] bool has_states_of_another() const;
  void save_identity();
  std::optional<Bytes> read(const std::string& name, std::uint64_t seed);
  void write(const std::string& name, const Bytes& contents, std::uint64_t seed) const;
  [[noreturn]] void refuse(std::string_view other) const;

  std::filesystem::path folder_;
  std::unique_ptr<DIR, int (*)(DIR*)> locked_folder_ = {nullptr, closedir};
  std::chrono::duration<double> interval_;
  Team& team_;
  Reporter& reporter_;
  Clock::time_point last_save_ = Clock::now();
  Identity identity_;
  std::optional<Identity> saved_identity_;
  std::uint64_t seed_ = 0;  ///< Of each state's checksum, so that no other run's file passes.
  bool resumed_ = false;
};

}  // namespace calsweep::runtime

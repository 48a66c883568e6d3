// Saved progress: a folder with one file for each slice's replicates so far. A later run reads the
// archive again, and makes only the replicates that are missing.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "calsweep/analyze.hpp"
#include "runtime/monitor.hpp"
#include "runtime/team.hpp"

namespace calsweep::runtime {

/// Raise it whenever a saved state changes its layout or its meaning.
inline constexpr int kCheckpointVersion = 1;

class Checkpoint {
 public:
  /// Does nothing if there is no folder. Throws InputError if the folder holds anything but a
  /// checkpoint of this plan.
  Checkpoint(const Resources& resources, const std::string& plan_sha256, Team& team,
             Monitor& monitor);

  /// Throws InputError if the checkpoint is of other input.
  void match_inputs(const std::vector<InputRecord>& inputs);

  /// Named states. Each has a `next_tile` that rises as it gains replicates.
  template <class State>
  using States = std::vector<std::pair<std::string, State*>>;

  /// Restores the states, then calls `work(after_wave)`. Saves them when a wave ends after the
  /// interval, when the work ends, and when it is stopped.
  template <class State, class Work>
  void keep(const States<State>& states, const Work& work) {
    if (folder_.empty()) return work([] {});
    std::vector<std::uint32_t> saved_tiles;
    for (const auto& [name, state] : states) {
      if (const std::optional<Bytes> bytes = load_state(name)) Unpacker{*bytes}(*state);
      saved_tiles.push_back(state->next_tile);
    }
    const auto save_all = [&] {
      for (std::size_t at = 0; at < states.size(); ++at) {
        const auto& [name, state] = states[at];
        if (std::exchange(saved_tiles[at], state->next_tile) < state->next_tile) {
          save_state(name, pack(*state));
        }
      }
      last_save_ = Clock::now();
    };
    try {
      work([&] {
        if (Clock::now() - last_save_ >= interval_) save_all();
      });
    } catch (const StoppedEarly&) {
      save_all();
      throw;
    }
    save_all();
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// What the states belong to. It is written with the first of them, so a run that fails before
  /// it has any leaves the folder free for a corrected plan.
  struct Identity {
    std::string program_version;
    std::string plan_sha256;
    std::vector<std::string> input_checksums;

    void members(auto& visit) { visit(program_version, plan_sha256, input_checksums); }
  };

  std::optional<Bytes> load_state(const std::string& name);
  void save_state(const std::string& name, const Bytes& contents);
  void save_identity();
  /// Every rank gets what rank 0 finds. A damaged file counts as none, with a notice.
  std::optional<Bytes> load(const std::string& name, std::uint64_t seed);
  void save(const std::string& name, const Bytes& contents, std::uint64_t seed) const;
  [[noreturn]] void refuse(std::string_view other) const;

  std::filesystem::path folder_;
  std::chrono::duration<double> interval_;
  Team& team_;
  Monitor& monitor_;
  Clock::time_point last_save_ = Clock::now();
  Identity identity_;
  std::optional<Identity> saved_identity_;
  std::uint64_t seed_ = 0;  ///< Of each state's checksum, so that no other run's file passes.
  bool resumed_ = false;
};

}  // namespace calsweep::runtime

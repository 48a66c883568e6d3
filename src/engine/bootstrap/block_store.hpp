// Keeps blocks of terms for every wave of replicates, on disk if memory is short.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "engine/workspace.hpp"
#include "kernels/shared/term_block.hpp"
#include "runtime/spill_file.hpp"

namespace calsweep::engine {

class BlockStore {
 public:
  explicit BlockStore(Workspace& work) : work_(work), file_(work.spill_folder) {}
  ~BlockStore() { work_.spilled_bytes += file_.bytes(); }

  /// Any thread may call.
  void add(kernels::TermBlock block);

  /// A term's work in one tile counts 1.
  [[nodiscard]] std::uint64_t effort() const { return effort_; }
  [[nodiscard]] bool spilled() const { return !spilled_.empty(); }

  /// Hands over all blocks in groups of about that effort, each with the share done after it.
  void read(
      std::uint64_t group_effort,
      const std::function<void(std::span<const kernels::TermBlock>, double done)>& take) const;

 private:
  struct Spilled {
    std::uint64_t offset, bytes, effort;
  };

  Workspace& work_;
  std::mutex mutex_;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t effort_ = 0;
  std::vector<kernels::TermBlock> held_;
  std::vector<Spilled> spilled_;
  runtime::SpillFile file_;
};

}  // namespace calsweep::engine

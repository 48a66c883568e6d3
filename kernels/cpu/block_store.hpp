// Keeps blocks of terms for every wave of replicates, on disk if memory is short.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "kernels/cpu/term_block.hpp"
#include "runtime/budget.hpp"
#include "runtime/spill_file.hpp"

namespace calsweep::kernels {

class BlockStore {
 public:
  BlockStore(const runtime::Budget& budget, const std::filesystem::path& spill_folder)
      : budget_(budget), file_(spill_folder) {}

  /// Any thread may call.
  void add(TermBlock block);

  /// A term's work in one tile counts 1.
  [[nodiscard]] std::uint64_t effort() const { return effort_; }
  [[nodiscard]] std::uint64_t spilled_bytes() const { return file_.bytes(); }

  /// Hands over all blocks in groups of about that effort, each with the share done after it.
  void read(std::uint64_t group_effort,
            const std::function<void(std::span<const TermBlock>, double done)>& take) const;

 private:
  struct Spilled {
    std::uint64_t offset, bytes, effort;
  };

  const runtime::Budget& budget_;
  std::mutex mutex_;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t effort_ = 0;
  std::vector<TermBlock> held_;
  std::vector<Spilled> spilled_;
  runtime::SpillFile file_;
};

}  // namespace calsweep::kernels

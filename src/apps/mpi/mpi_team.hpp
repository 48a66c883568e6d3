// The ranks of MPI_COMM_WORLD as a team, in which one rank's exception becomes every rank's.
#pragma once

#include <functional>
#include <thread>

#include "apps/mpi/failure.hpp"
#include "runtime/team.hpp"

namespace calsweep::apps {

/// Starts and ends MPI. There is one in a process.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();
};

/// Before any bytes move, the ranks hold a roll call. A rank that has failed answers the next one
/// with its error, whichever call the others are in, so none is left waiting.
class MpiTeam final : public runtime::Team {
 public:
  /// MPI counts in 32 bits, so longer messages go in pieces.
  explicit MpiTeam(std::size_t piece_bytes = std::size_t{1} << 30);

  /// Runs `work` on every rank. If it throws on any, this throws the same error on all.
  void together(const std::function<void()>& work);
  /// Whether another rank has failed and waits for this one. Any thread may ask, but only the
  /// team's own is ever told yes.
  [[nodiscard]] bool alarmed() const;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int local_size() const override { return local_size_; }
  [[nodiscard]] int local_rank() const override { return local_rank_; }
  [[nodiscard]] int ranks_on_these_cpus() const override { return ranks_on_these_cpus_; }
  [[nodiscard]] std::uint64_t bytes_sent() const override { return bytes_sent_; }

  std::vector<runtime::Bytes> exchange(std::vector<runtime::Bytes> messages) override;
  std::vector<runtime::Bytes> gather(runtime::Bytes message) override;
  void sum(std::span<std::uint64_t> values) override;
  std::vector<std::int64_t> sum_shares(std::span<const std::int64_t> values) override;
  void fill_shares(std::span<std::byte> bytes) override;

 private:
  using Outgoing = std::function<std::span<const std::byte>(int rank)>;
  using Incoming = std::function<std::span<std::byte>(int rank)>;

  void roll_call(const Failure& own = {});
  [[noreturn]] void share_failures(const Failure& own);
  /// Leaves this rank's own place in the result empty.
  std::vector<runtime::Bytes> swap_messages(const Outgoing& to);
  /// Sends to and receives from each other rank. Both sides know the sizes.
  void transfer(const Outgoing& to, const Incoming& from);

  std::size_t piece_bytes_;
  std::thread::id thread_ = std::this_thread::get_id();
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
  int ranks_on_these_cpus_ = 0;
  std::uint64_t bytes_sent_ = 0;
  bool failure_is_shared_ = false;
};

}  // namespace calsweep::apps

// MPI's own errors need no checks here: by default they end the whole job.
#include "apps/mpi/mpi_team.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <chrono>

#include "calsweep/error.hpp"

namespace calsweep::apps {
namespace {

enum Tag { kDataTag, kAlarmTag };

/// MPI_Wait would spin, on a CPU that the rank it waits for may need.
void wait_gently(std::span<MPI_Request> requests) {
  const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  for (int done = 0;;) {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0) return;
    if (std::chrono::steady_clock::now() > patience) {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  }
}

void sum_in_place(std::uint64_t* values, int count) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD, &request);
  wait_gently({&request, 1});
}

template <class Item, class Take>
void in_pieces(std::span<Item> items, std::size_t piece_bytes, const Take& take) {
  const std::size_t most = piece_bytes / sizeof(Item);
  for (std::size_t first = 0; first < items.size(); first += most) {
    take(items.data() + first, static_cast<int>(std::min(most, items.size() - first)));
  }
}

}  // namespace

MpiSession::MpiSession() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  if (provided >= MPI_THREAD_FUNNELED) return;
  MPI_Finalize();
  throw MachineError(
      "This MPI allows no threads in a rank, and calsweep-mpi needs MPI_THREAD_FUNNELED. Load an "
      "MPI that was built with threads.");
}

MpiSession::~MpiSession() { MPI_Finalize(); }

MpiTeam::MpiTeam(std::size_t piece_bytes) : piece_bytes_(piece_bytes) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local_rank_);
  MPI_Comm_size(node, &local_size_);
  cpu_set_t own = {};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> masks(local_size_);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, node);
  MPI_Comm_free(&node);
  for (int other = 0; other < local_size_; ++other) {
    CPU_AND(&masks[other], &masks[other], &own);
    if (other == local_rank_ || CPU_COUNT(&masks[other]) > 0) ++ranks_on_these_cpus_;
  }
}

void MpiTeam::together(const std::function<void()>& work) {
  Failure own;
  try {
    work();
  } catch (...) {
    if (failure_is_shared_) throw;
    own = failure_of(std::current_exception());
  }
  roll_call(own);
}

bool MpiTeam::alarmed() const {
  int found = 0;
  if (std::this_thread::get_id() == thread_) {
    MPI_Iprobe(MPI_ANY_SOURCE, kAlarmTag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  }
  return found != 0;
}

void MpiTeam::roll_call(const Failure& own) {
  failure_is_shared_ = false;
  std::uint64_t failed = own.kind == Failure::Kind::none ? 0 : 1;
  std::vector<MPI_Request> alarms(failed * size_);
  for (int other = 0; other < std::ssize(alarms); ++other) {
    MPI_Isend(nullptr, 0, MPI_BYTE, other, kAlarmTag, MPI_COMM_WORLD, &alarms[other]);
  }
  sum_in_place(&failed, 1);
  if (failed == 0) return;
  while (failed-- > 0) {
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, kAlarmTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  wait_gently(alarms);
  share_failures(own);
}

void MpiTeam::share_failures(const Failure& own) {
  // Every rank is here now, so the roll calls of this gather pass.
  const std::vector<Failure> failures = gather_values(own);
  failure_is_shared_ = true;
  throw_first(failures);
}

void MpiTeam::transfer(const Outgoing& to, const Incoming& from) {
  roll_call();
  std::vector<MPI_Request> requests;
  for (int step = 1; step < size_; ++step) {
    const int source = (rank_ + size_ - step) % size_;
    const int target = (rank_ + step) % size_;
    in_pieces(from(source), piece_bytes_, [&](std::byte* bytes, int count) {
      MPI_Irecv(bytes, count, MPI_BYTE, source, kDataTag, MPI_COMM_WORLD, &requests.emplace_back());
    });
    in_pieces(to(target), piece_bytes_, [&](const std::byte* bytes, int count) {
      MPI_Isend(bytes, count, MPI_BYTE, target, kDataTag, MPI_COMM_WORLD, &requests.emplace_back());
      bytes_sent_ += count;
    });
  }
  wait_gently(requests);
}

std::vector<runtime::Bytes> MpiTeam::swap_messages(const Outgoing& to) {
  std::vector<std::uint64_t> own_sizes(size_);
  std::vector<std::uint64_t> sizes(size_);
  for (int other = 0; other < size_; ++other) {
    if (other != rank_) own_sizes[other] = to(other).size();
  }
  roll_call();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ialltoall(own_sizes.data(), 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD,
                &request);
  wait_gently({&request, 1});
  std::vector<runtime::Bytes> received;
  received.reserve(size_);
  for (const std::uint64_t bytes : sizes) received.emplace_back(bytes, '\0');
  transfer(to, [&](int other) { return std::as_writable_bytes(std::span(received[other])); });
  return received;
}

std::vector<runtime::Bytes> MpiTeam::exchange(std::vector<runtime::Bytes> messages) {
  auto received = swap_messages([&](int other) { return as_bytes(std::span(messages[other])); });
  received[rank_] = std::move(messages[rank_]);
  return received;
}

std::vector<runtime::Bytes> MpiTeam::gather(runtime::Bytes message) {
  auto received = swap_messages([&](int) { return as_bytes(std::span(message)); });
  received[rank_] = std::move(message);
  return received;
}

void MpiTeam::sum(std::span<std::uint64_t> values) {
  roll_call();
  in_pieces(values, piece_bytes_, sum_in_place);
  bytes_sent_ += 2 * values.size_bytes() * (size_ - 1) / size_;  // As a ring would send.
}

std::vector<std::int64_t> MpiTeam::sum_shares(std::span<const std::int64_t> values) {
  const std::size_t share = values.size() / size_;
  const auto own = values.subspan(rank_ * share, share);
  std::vector<std::int64_t> sums(own.begin(), own.end());
  std::vector<std::int64_t> others(values.size() - share);
  transfer([&](int other) { return as_bytes(values.subspan(other * share, share)); },
           [&](int other) {
             const int place = other < rank_ ? other : other - 1;
             return as_writable_bytes(std::span(others).subspan(place * share, share));
           });
  for (std::size_t first = 0; first < others.size(); first += share) {
    for (std::size_t at = 0; at < share; ++at) sums[at] += others[first + at];
  }
  return sums;
}

void MpiTeam::fill_shares(std::span<std::byte> bytes) {
  const std::size_t share = bytes.size() / size_;
  transfer([&](int) { return bytes.subspan(rank_ * share, share); },
           [&](int other) { return bytes.subspan(other * share, share); });
}

}  // namespace calsweep::apps

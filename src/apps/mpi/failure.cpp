#include "apps/mpi/failure.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <new>

#include "calsweep/error.hpp"

namespace calsweep::apps {

using enum Failure::Kind;

Failure failure_of(const std::exception_ptr& error) {
  std::array<char, HOST_NAME_MAX + 1> host = {};
  gethostname(host.data(), HOST_NAME_MAX);
  try {
    std::rethrow_exception(error);
  } catch (const StoppedEarly& stop) {
    return {stopped, stop.what(), host.data()};
  } catch (const InputError& wrong) {
    return {input, wrong.what(), host.data()};
  } catch (const std::bad_alloc&) {
    return {machine, "Out of memory. Give --memory a size that each rank has free.", host.data()};
  } catch (const std::exception& other) {
    return {machine, other.what(), host.data()};
  }
}

void throw_first(std::span<const Failure> by_rank) {
  const auto first =
      std::ranges::find_if(by_rank, [](const Failure& one) { return one.kind > stopped; });
  if (first == by_rank.end()) {
    throw StoppedEarly(std::ranges::find(by_rank, stopped, &Failure::kind)->message);
  }
  std::string message = first->message;
  if (first != by_rank.begin()) {
    message +=
        fmt::format("\n  This was on rank {}, host {}.", first - by_rank.begin(), first->host);
  }
  if (first->kind == input) throw InputError(message);
  throw MachineError(message);
}

}  // namespace calsweep::apps

// An exception in a form that can go to another rank.
#pragma once

#include <exception>
#include <span>
#include <string>

namespace calsweep::apps {

struct Failure {
  enum class Kind { none, stopped, input, machine };

  Kind kind = Kind::none;
  std::string message;
  std::string host;

  void members(auto& visit) { visit(kind, message, host); }
};

Failure failure_of(const std::exception_ptr& error);

/// Throws the error of the lowest rank that has one. A rank that merely stopped counts last, since
/// another's error may be what stopped it.
[[noreturn]] void throw_first(std::span<const Failure> by_rank);

}  // namespace calsweep::apps

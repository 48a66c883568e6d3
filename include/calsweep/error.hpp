#pragma once

#include <stdexcept>

namespace calsweep {

/// The plan or the input is wrong. The message says what, where, and what to do. Exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine failed: no GPU, no memory, a full disk. Exit status 1.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The run was asked to stop, and saved its progress. Exit status 75.
class StoppedEarly : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace calsweep

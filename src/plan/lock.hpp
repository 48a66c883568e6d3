// A plan fixed before its results are seen. The lock is a JSON file beside the plan.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"

namespace calsweep::plan {

inline constexpr int kLockFormatVersion = 1;

struct Lock {
  std::filesystem::path file;
  std::string plan_sha256;
  std::string locked_at;
  /// What a run has that the locked plan did not.
  std::vector<std::string> rules_added;
  std::vector<std::string> settings_changed;
};

std::filesystem::path lock_file_of(const std::filesystem::path& plan_file);

/// Holds `plan` to the lock of `plan_file`, if there is one: throws InputError if it differs in
/// what the lock fixes, and puts the locked rules back into a sweep that adds others.
std::optional<Lock> hold_to_lock(const std::filesystem::path& plan_file, Plan& plan);

/// Never replaces a lock: one that `plan` keeps to is returned, and any other is an InputError.
Lock write_lock(const std::filesystem::path& plan_file, Plan plan);

}  // namespace calsweep::plan

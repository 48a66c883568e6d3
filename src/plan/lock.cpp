#include "plan/lock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "calsweep/error.hpp"
#include "core/rule.hpp"
#include "core/utc_now.hpp"
#include "plan/meaning.hpp"
#include "plan/plan_file.hpp"
#include "plan/settings.hpp"
#include "runtime/durable.hpp"

namespace calsweep::plan {
namespace {

using nlohmann::json;

/// Fills in the lock, and returns the locked plan's meaning.
json read_lock(Lock& lock) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("The lock {} {}.", lock.file.string(), cause));
  };
  constexpr std::string_view kDamaged = "is damaged or was edited. Restore the published copy";
  try {
    const json stored = json::parse(read_plan_text(lock.file), [&](int depth, auto, const auto&) {
      if (depth > 8) throw refusal(kDamaged);
      return true;
    });
    if (stored.at("format_version") != kLockFormatVersion) {
      throw refusal("has a format that this version does not know. Use a newer calsweep");
    }
    stored.at("plan_sha256").get_to(lock.plan_sha256);
    stored.at("locked_at").get_to(lock.locked_at);
    const json& meaning = stored.at("plan");
    if (meaning_sha256(meaning) != lock.plan_sha256 || !meaning.at("sweep").is_string()) {
      throw refusal(kDamaged);
    }
    return meaning;
  } catch (const json::exception&) {
    throw refusal(kDamaged);
  }
}

std::vector<std::string> rule_names(const Plan& plan, const std::string& sweep) {
  std::vector<std::string> names;
  for (const Rule& rule : parse_rules(plan.bins, sweep)) names.push_back(rule.name);
  return names;
}

std::vector<std::string> without(std::vector<std::string> names,
                                 const std::vector<std::string>& others) {
  std::erase_if(names, [&](const auto& name) { return std::ranges::count(others, name) > 0; });
  return names;
}

void hold_sweep(const std::string& locked_sweep, Plan& plan, Lock& lock) {
  const std::vector<std::string> locked = rule_names(plan, locked_sweep);
  const std::vector<std::string> wanted = rule_names(plan, plan.sweep);
  const std::vector<std::string> dropped = without(locked, wanted);
  lock.rules_added = without(wanted, locked);
  if (dropped.empty()) return;
  if (lock.rules_added.empty()) {
    throw InputError(fmt::format(
        "The lock {} fixes sweep = \"{}\". Rules may be added, but this run only drops some, such "
        "as {}.",
        lock.file.string(), locked_sweep, dropped.front()));
  }
  plan.sweep = locked_sweep + "," + plan.sweep;
}

void write_new_file(const std::filesystem::path& file, const std::string& text) {
  const auto cause = [&](int error) {
    return fmt::format("Cannot write {}: {}.", file.string(), std::strerror(error));
  };
  std::FILE* stream = std::fopen(file.c_str(), "wx");
  if (stream == nullptr) throw MachineError(cause(errno));
  const bool written = std::fputs(text.c_str(), stream) >= 0;
  int error = std::fclose(stream) == 0 && written ? runtime::sync_contents(file).value() : errno;
  if (error == 0) error = runtime::sync_name(file).value();
  if (error == 0) return;
  std::remove(file.c_str());
  throw MachineError(cause(error));
}

}  // namespace

std::filesystem::path lock_file_of(const std::filesystem::path& plan_file) {
  return plan_file.string() + ".lock";
}

std::optional<Lock> hold_to_lock(const std::filesystem::path& plan_file, Plan& plan) {
  Lock lock;
  lock.file = lock_file_of(plan_file);
  if (!std::filesystem::exists(std::filesystem::symlink_status(lock.file))) return std::nullopt;
  json locked = settings_by_name(Plan());  // A setting that the lock lacks was at its default.
  locked.update(read_lock(lock));
  const json wanted = settings_by_name(plan);

  std::string differences;
  Instructions instructions;
  for (const Setting& setting : settings_of(instructions)) {
    const std::string name(setting.name);
    if (setting.binding == Binding::free || locked[name] == wanted[name]) continue;
    if (setting.binding == Binding::extra) lock.settings_changed.push_back(name);
    if (setting.binding != Binding::fixed) continue;
    differences += fmt::format("\n  {} is locked as {}, not {}", name, json_text(locked[name]),
                               json_text(wanted[name]));
  }
  if (!differences.empty()) {
    throw InputError(fmt::format(
        "This differs from the plan that {} fixed at {}:{}\n  Undo the change, or copy the plan "
        "to a new name and report it as another study.",
        lock.file.string(), lock.locked_at, differences));
  }
  hold_sweep(locked["sweep"].get<std::string>(), plan, lock);
  return lock;
}

Lock write_lock(const std::filesystem::path& plan_file, Plan plan) {
  if (auto earlier = hold_to_lock(plan_file, plan)) return *earlier;
  Lock lock{lock_file_of(plan_file), plan_sha256(plan), utc_now(), {}, {}};
  const json stored = {{"format_version", kLockFormatVersion},
                       {"plan_sha256", lock.plan_sha256},
                       {"locked_at", lock.locked_at},
                       {"plan", meaning_of(plan)}};
  write_new_file(lock.file, json_text(stored, 2) + "\n");
  return lock;
}

}  // namespace calsweep::plan

// The one list of settings. The command line, plan files, run.json and locks all follow from it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "calsweep/plan.hpp"

namespace calsweep::plan {

/// All that `analyze` is told: the plan, and where and how to carry it out.
struct Instructions {
  Plan plan;
  std::string out;
  bool force = false;
  bool no_report = false;
  bool verbose = false;
  std::string device = "auto";
  std::int64_t threads = 0;
  std::string memory;
  std::string checkpoint;
  double checkpoint_seconds = 60;
};

enum class Binding {
  fixed,     ///< Decides the primary result, so a lock fixes it.
  may_grow,  ///< A lock keeps what it has and records additions.
  extra,     ///< Adds output only. A lock records a change.
  free,      ///< Changes no table, and is no part of a plan's meaning.
};

struct Setting {
  std::string_view name;  ///< The long option, and the key in a plan file.
  std::variant<std::string*, std::vector<std::string>*, bool*, std::int64_t*, std::uint64_t*,
               double*>
      member;
  Binding binding;
  std::string_view section;
  /// How a value is written. With a comma in it, the value is a list.
  std::string_view form;
  std::string_view help;
  /// If so, its default is no part of a plan's meaning, and older plans keep their digests.
  bool added_later = false;

  [[nodiscard]] bool is_comma_list() const { return form.find(',') != std::string_view::npos; }
  [[nodiscard]] bool is_repeatable() const {
    return std::holds_alternative<std::vector<std::string>*>(member);
  }
};

/// The settings point into `instructions`.
std::vector<Setting> settings_of(Instructions& instructions);

/// Replaces the setting's value with what was typed. Throws InputError.
void assign(const Setting& setting, std::span<const std::string> typed);

/// The value as it would be typed.
std::string value_text(const Setting& setting);

/// The bytes in a size such as "512M" or "1.5GiB", where K is 1024. Empty text gives 0.
std::uint64_t parse_memory_size(std::string_view text);

}  // namespace calsweep::plan

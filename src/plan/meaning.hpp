// What a plan means, apart from how it was written.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "calsweep/plan.hpp"

namespace calsweep::plan {

/// Every setting that can change a table, with the defaults filled in, by name.
nlohmann::json settings_by_name(const Plan& plan);
/// The same, without the settings that were added later and are at their defaults.
nlohmann::json meaning_of(const Plan& plan);

/// Compact, or indented. Bytes that are not UTF-8 become the replacement character.
std::string json_text(const nlohmann::json& value, int indent = -1);

/// The SHA-256, in hexadecimal, of the meaning as compact JSON with sorted keys.
std::string meaning_sha256(const nlohmann::json& meaning);
std::string plan_sha256(const Plan& plan);

}  // namespace calsweep::plan

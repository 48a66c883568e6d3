#include "plan/meaning.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>
#include <nlohmann/json.hpp>

#include "plan/settings.hpp"

namespace calsweep::plan {

nlohmann::json settings_by_name(const Plan& plan) {
  Instructions instructions;
  instructions.plan = plan;
  nlohmann::json meaning;
  for (const Setting& setting : settings_of(instructions)) {
    if (setting.binding == Binding::free) continue;
    std::visit([&](const auto* member) { meaning[std::string(setting.name)] = *member; },
               setting.member);
  }
  return meaning;
}

nlohmann::json meaning_of(const Plan& plan) {
  nlohmann::json meaning = settings_by_name(plan);
  const nlohmann::json defaults = settings_by_name(Plan());
  Instructions instructions;
  for (const Setting& setting : settings_of(instructions)) {
    if (!setting.added_later || setting.binding == Binding::free) continue;
    const std::string name(setting.name);
    if (meaning.at(name) == defaults.at(name)) meaning.erase(name);
  }
  return meaning;
}

std::string json_text(const nlohmann::json& value, int indent) {
  return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string meaning_sha256(const nlohmann::json& meaning) {
  const std::string text = json_text(meaning);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string plan_sha256(const Plan& plan) { return meaning_sha256(meaning_of(plan)); }

}  // namespace calsweep::plan

#include "apps/cli/analyze_hint.hpp"

#include <fmt/format.h>

#include "core/printable.hpp"
#include "plan/settings.hpp"

namespace calsweep::apps {

std::string options_text(const Plan& plan) {
  plan::Instructions usual;
  plan::Instructions instructions;
  instructions.plan = plan;
  const std::vector<plan::Setting> defaults = plan::settings_of(usual);
  const std::vector<plan::Setting> settings = plan::settings_of(instructions);
  std::string command;
  for (std::size_t at = 0; at < settings.size(); ++at) {
    const plan::Setting& setting = settings[at];
    std::vector values = {plan::value_text(setting)};
    if (values[0] == plan::value_text(defaults[at])) continue;
    if (setting.is_repeatable() && !setting.is_comma_list())
      values = *std::get<std::vector<std::string>*>(setting.member);
    for (const std::string& value : values) {
      command += fmt::format(" --{}", setting.name);
      if (!std::holds_alternative<bool*>(setting.member))
        command += (value.starts_with('-') ? '=' : ' ') + shell_word(value);
    }
  }
  return command;
}

std::string analyze_hint(std::span<const std::filesystem::path> files, const Plan& plan) {
  std::string command = "calsweep analyze";
  for (const std::string name : files)
    command += ' ' + shell_word(name.starts_with('-') ? "./" + name : name);
  return command + options_text(plan) + " --out results";
}

}  // namespace calsweep::apps

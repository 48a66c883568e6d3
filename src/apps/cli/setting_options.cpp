#include "apps/cli/setting_options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>

namespace calsweep::apps {
namespace {

std::string option_name(const plan::Setting& setting) { return "--" + std::string(setting.name); }

}  // namespace

void add_setting_options(CLI::App& command, std::initializer_list<std::string_view> sections) {
  plan::Instructions defaults;
  for (const plan::Setting& setting : plan::settings_of(defaults)) {
    if (sections.size() > 0 && std::ranges::count(sections, setting.section) +
                                       std::ranges::count(sections, setting.name) ==
                                   0)
      continue;
    std::string help(setting.help);
    const std::string preset = plan::value_text(setting);
    if (!setting.form.empty() && !preset.empty()) help += " Default: " + preset;
    CLI::Option* option = std::holds_alternative<bool*>(setting.member)
                              ? command.add_flag(option_name(setting))->description(help)
                              : command.add_option(option_name(setting), CLI::callback_t(), help)
                                    ->type_name(std::string(setting.form));
    // `assign` says whether a setting takes several values.
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    option->group(std::string(setting.section));
  }
}

void apply_setting_options(const CLI::App& command, plan::Instructions& instructions) {
  for (const plan::Setting& setting : plan::settings_of(instructions)) {
    const CLI::Option* option = command.get_option_no_throw(option_name(setting));
    if (option != nullptr && option->count() > 0) plan::assign(setting, option->results());
  }
}

}  // namespace calsweep::apps

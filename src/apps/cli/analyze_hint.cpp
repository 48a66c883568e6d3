#include "apps/cli/analyze_hint.hpp"

#include <fmt/format.h>

#include "core/printable.hpp"
#include "plan/settings.hpp"

namespace calsweep::apps {

std::string analyze_hint(std::string_view file, const InputPlan& input) {
  plan::Job usual;
  plan::Job job;
  job.plan.input = input;
  const std::vector<plan::Setting> defaults = plan::settings_of(usual);
  const std::vector<plan::Setting> settings = plan::settings_of(job);
  std::string command = "calsweep analyze " + shell_word(file);
  for (std::size_t at = 0; at < settings.size(); ++at) {
    const std::string value = plan::value_text(settings[at]);
    if (value == plan::value_text(defaults[at])) continue;
    command += fmt::format(" --{}", settings[at].name);
    if (!std::holds_alternative<bool*>(settings[at].member)) command += ' ' + shell_word(value);
  }
  return command + " --out results";
}

}  // namespace calsweep::apps

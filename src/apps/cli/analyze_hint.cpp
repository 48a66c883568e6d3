#include "apps/cli/analyze_hint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/printable.hpp"
#include "plan/settings.hpp"

namespace calsweep::apps {
namespace {

std::string shell_word(std::string_view text) {
  const auto is_safe = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./,:=").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string(text);
  std::string word = "'";
  for (const char letter : printable(text))
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace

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

#include "plan/plan_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>
#include <sstream>

#include "calsweep/error.hpp"
#include "core/words.hpp"

namespace calsweep::plan {
namespace {

/// Levenshtein's distance.
std::size_t edits_between(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == second[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

const Setting& setting_named(const std::vector<Setting>& settings, std::string_view key) {
  const std::string folded = folded_name(key.substr(0, 64));
  const Setting& nearest = *std::ranges::min_element(
      settings, {}, [&](const Setting& setting) { return edits_between(folded, setting.name); });
  if (nearest.name == key) return nearest;
  throw InputError(
      fmt::format("There is no setting \"{}\". The nearest is \"{}\".", key, nearest.name));
}

std::string as_typed(const toml::node& value, std::string_view key) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* integer = value.as_integer()) return fmt::format("{}", integer->get());
  if (const auto* number = value.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* flag = value.as_boolean()) return flag->get() ? "true" : "false";
  if (value.is_date() || value.is_date_time()) {
    std::ostringstream text;
    text << toml::node_view(&value);
    return text.str();
  }
  throw InputError(fmt::format("\"{}\" takes text in quotes, a number, true or false.", key));
}

void apply_key(const std::vector<Setting>& settings, std::string_view key,
               const toml::node& value) {
  if (value.is_table() || value.is_array_of_tables()) {
    throw InputError(fmt::format(
        "A plan has no sections such as [{}]. Write each setting as key = value.", key));
  }
  const Setting& setting = setting_named(settings, key);
  std::vector<std::string> typed;
  if (const auto* list = value.as_array()) {
    for (const toml::node& item : *list) typed.push_back(as_typed(item, key));
  } else {
    typed.push_back(as_typed(value, key));
  }
  assign(setting, typed);
}

/// The parser recurses at each dot of a key, and has no limit of its own there.
void refuse_deep_keys(std::string_view text, const std::filesystem::path& file) {
  constexpr std::size_t kMostDots = 1000;
  std::size_t dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '#') at = std::min(text.find('\n', at), text.size());
    if (letter == '.' && ++dots > kMostDots) {
      throw InputError(
          fmt::format("{} has more than {} dots outside quotes, the limit. Write each "
                      "setting as key = value.",
                      file.string(), kMostDots));
    }
    if (letter != '"' && letter != '\'') continue;
    const std::string quote(text.substr(at).starts_with(std::string(3, letter)) ? 3 : 1, letter);
    for (at += quote.size(); at < text.size() && !text.substr(at).starts_with(quote); ++at) {
      if (letter == '"' && text[at] == '\\') ++at;
    }
    while (quote.size() > 1 && at + 1 < text.size() && text[at + 1] == letter) ++at;
  }
}

}  // namespace

std::string read_plan_text(const std::filesystem::path& file) {
  const auto refuse = [&] {
    throw InputError(fmt::format("Cannot read {}: {}.", file.string(), std::strerror(errno)));
  };
  // A pipe is read if it has a writer, as <(command) has, but none is awaited for long.
  constexpr int kPatienceMilliseconds = 1000;
  pollfd opened = {::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), POLLIN, 0};
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(
      opened.fd < 0 ? nullptr : ::fdopen(opened.fd, "rb"), std::fclose);
  if (!stream) refuse();
  ::poll(&opened, 1, kPatienceMilliseconds);
  ::fcntl(opened.fd, F_SETFL, 0);
  std::string text(kMaxPlanBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), stream.get()));
  if (std::ferror(stream.get()) != 0) refuse();
  if (text.size() > kMaxPlanBytes) {
    throw InputError(fmt::format("{} is larger than 1 MiB, the limit for a plan.", file.string()));
  }
  if (text.empty() && std::filesystem::is_fifo(file)) {
    throw InputError(fmt::format("{} is a pipe that gave nothing. Name a file.", file.string()));
  }
  return text;
}

Instructions read_plan_file(const std::filesystem::path& file) {
  toml::table table;
  try {
    const std::string text = read_plan_text(file);
    refuse_deep_keys(text, file);
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format(
        "{}, line {}, character {}: {}.\n  A plan is TOML in UTF-8, with text in plain quotes: "
        "bins = \"width:10\"",
        file.string(), error.source().begin.line, error.source().begin.column,
        error.description()));
  }
  Instructions instructions;
  const std::vector<Setting> settings = settings_of(instructions);
  for (const auto& [key, value] : table) {
    try {
      apply_key(settings, key.str(), value);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}, line {}: {}", file.string(), key.source().begin.line, error.what()));
    }
  }
  return instructions;
}

}  // namespace calsweep::plan

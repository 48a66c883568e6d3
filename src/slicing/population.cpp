#include "slicing/population.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "calsweep/error.hpp"
#include "core/printable.hpp"
#include "core/words.hpp"
#include "slicing/first_rows.hpp"

namespace calsweep::slicing {
namespace {

constexpr std::size_t kMaxNameBytes = 100;

Population parse_population(std::string_view text, const InputPlan& input,
                            std::span<const input::ListedColumn> columns) {
  const std::size_t colon = text.find(':');
  const std::string name(without_outer_spaces(text.substr(0, colon)));
  if (colon == std::string_view::npos || name.empty() || name.size() > kMaxNameBytes ||
      name.find_first_of(" \"'`<>=()") != std::string::npos || printable(name) != name) {
    throw InputError(fmt::format(
        "A population is written 'NAME@VERSION: EXPRESSION', as in 'sure@v1: probability > 0.9', "
        "with a name of one word and at most {} bytes. This one starts \"{}\".",
        kMaxNameBytes, text.substr(0, 60)));
  }
  if (std::ranges::count(name, '@') != 1 || name.front() == '@' || name.back() == '@') {
    throw InputError(fmt::format(
        "The population \"{}\" needs a name and a version, as in edge@v1. Change the version "
        "whenever the expression changes, so that results stay comparable.",
        name));
  }
  const std::string_view source = without_outer_spaces(text.substr(colon + 1));
  try {
    return {name, input::parse_expression(source, input, columns)};
  } catch (const InputError& error) {
    throw InputError(fmt::format("Population {}, {}", name, error.what()));
  }
}

}  // namespace

std::vector<Population> populations_of(const Plan& plan,
                                       std::span<const input::ListedColumn> columns) {
  if (const std::size_t count = plan.population.size() + (plan.first ? 1 : 0);
      count > kMaxPopulations) {
    throw InputError(fmt::format("There are {} populations, and the limit is {}. Use several runs.",
                                 count, kMaxPopulations));
  }
  std::vector<Population> populations;
  for (const std::string& text : plan.population) {
    Population population = parse_population(text, plan.input, columns);
    if (std::ranges::count(populations, population.name, &Population::name) > 0 ||
        (plan.first && population.name == kFirstPopulation)) {
      throw InputError(fmt::format("Two populations are named {}. Rename one.", population.name));
    }
    populations.push_back(std::move(population));
  }
  return populations;
}

}  // namespace calsweep::slicing

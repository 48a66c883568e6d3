#include "input/decode/scale_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/figure_text.hpp"
#include "input/source/file_names.hpp"

namespace calsweep::input {
namespace {

constexpr std::size_t kMostFilesListed = 10;
/// So many logits, all from 0 to 1, are no accident.
constexpr std::uint64_t kManyLogits = 20;

ScaleClues sum_of(std::span<const ScaleClues> clues) {
  ScaleClues whole;
  for (const ScaleClues& own : clues) whole += own;
  return whole;
}

/// Options that divide the values by `one` where the condition holds, or all if it is empty.
std::string dividing_options(const ColumnUse& use, double one, std::string_view condition) {
  const std::string quotient = fmt::format("{{0}} / {}", one);
  const std::string formula =
      condition.empty() ? quotient : fmt::format("if({}, {}, {{0}})", condition, quotient);
  return fmt::format(
      "pass {} instead, with {}", derived_instead(use, formula),
      use.role == Role::baseline ? "--baseline-scale unit" : "--scale unit and no --percent");
}

std::string two_scales_advice(const ScaledColumn& column, std::size_t low_file, double one) {
  std::vector<std::filesystem::path> paths(column.files.size());
  std::ranges::transform(column.files, paths.begin(), &AuditedFile::name);
  const FileNames names(paths);
  std::vector<std::string> labels;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    if (column.clues[at].above_one > 0) labels.push_back('"' + names.files[at] + '"');
  }
  const bool can_list = labels.size() <= kMostFilesListed &&
                        std::ranges::none_of(labels, [](const std::string& label) {
                          return label.find_first_of("{}\\") != std::string::npos;
                        });
  const std::string which =
      can_list ? fmt::format("source_file in ({})", fmt::join(labels, ", ")) : "CONDITION";
  return fmt::format(" No probability in {} is above 1. To read each file on its own scale, {}.",
                     column.files[low_file].name, dividing_options(column.use, one, which));
}

}  // namespace

ScaledColumn scaled_column(const Symptoms& symptoms) {
  const auto& [use, faults, audit, files, settings] = symptoms;
  if (use.role == Role::baseline) return {use, settings.baseline_scale, audit.baselines, files};
  return {use, settings.scale, audit.probabilities, files};
}

std::string scale_option(const ColumnUse& use, std::string_view name) {
  if (use.role == Role::baseline) return fmt::format("--baseline-scale {}", name);
  return name == "percent" ? "--percent" : fmt::format("--scale {}", name);
}

std::string fractions_refusal(const ScaledColumn& column) {
  const auto& [use, scale, clues, files] = column;
  const ScaleClues whole = sum_of(clues);
  if (scale.is_unit() || whole.up_to_one == 0 || whole.negative > 0) return {};
  const std::string opening = fmt::format("{}, column {}: each value is read as a {}",
                                          files.size() == 1 ? files[0].name : "The archive",
                                          in_quotes(use.name), scale.noun());
  const bool may_be_fractions =
      scale.is_linear() || (scale.kind == Scale::Kind::logit && whole.up_to_one >= kManyLogits);
  if (whole.above_one == 0 && may_be_fractions) {
    return fmt::format("{}, but none is above 1. If they run from 0 to 1, pass {}{}. If not, {}.",
                       opening, scale_option(use, "unit"),
                       use.role == Role::baseline ? "" : ", and no --percent",
                       scale.is_linear() ? dividing_options(use, scale.one, "")
                                         : "turn them into probabilities with expit in --derive");
  }
  for (std::size_t at = 0; scale.is_linear() && at < clues.size(); ++at) {
    if (clues[at].is_fractions_beside(whole, clues.size()))
      return opening + "." + two_scales_advice(column, at, scale.one);
  }
  if (!whole.has_fractions_among_others(scale.one)) return {};
  return fmt::format(
      "{}, but {} of them are not above 1, and look like fractions. To read each on its own scale, "
      "{}. If all are on one scale, leave the condition out.",
      opening, count_text(whole.up_to_one), dividing_options(use, scale.one, "{0} > 1"));
}

std::string percent_remedy(const ScaledColumn& column, std::uint64_t rows) {
  const ScaleClues whole = sum_of(column.clues);
  for (std::size_t at = 0; at < column.clues.size(); ++at) {
    if (column.clues[at].above_one == 0) return two_scales_advice(column, at, 100);
  }
  const std::string option = scale_option(column.use, "percent");
  const std::uint64_t rest = rows - whole.above_one;
  if (10 * rest <= rows && !whole.has_fractions_among_others(100))
    return fmt::format(" If the column runs from 0 to 100, pass {}.", option);
  return fmt::format(
      " {} of {} rows are not above 1. Only if those are percents too, pass {}. If they are "
      "fractions, {}.",
      count_text(rest), count_text(rows), option, dividing_options(column.use, 100, "{0} > 1"));
}

}  // namespace calsweep::input

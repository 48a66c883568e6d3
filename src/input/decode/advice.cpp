#include "input/decode/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/figure_text.hpp"
#include "core/printable.hpp"
#include "input/decode/cells.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

constexpr std::string_view kSkip = " To leave such rows out, pass --invalid skip.";
constexpr double kStrayShare = 0.05;
constexpr double kRoundingSlip = 0.02;

/// The options that put a formula in the column's place. In the formula, {0} is the column.
std::string derived_instead(const ColumnUse& use, std::string_view formula) {
  const auto [letter, option] = use.role == Role::probability ? std::pair("p", "probability")
                                : use.role == Role::outcome   ? std::pair("y", "outcome")
                                : use.role == Role::baseline  ? std::pair("b", "baseline")
                                : use.is_deadline             ? std::pair("due", "deadline")
                                                              : std::pair("t", "time");
  const std::string name = fmt::format("{}{}", letter, same_word(use.name, letter) ? "2" : "");
  const std::string item =
      name + ": " + fmt::format(fmt::runtime(formula), name_in_expression(use.name));
  return fmt::format("--derive {} --{} {}", shell_word(item), option, name);
}

std::string mixed_units_advice(const ColumnUse& use) {
  return " If seconds and milliseconds are mixed, give no --time-unit, and pass " +
         derived_instead(use, "if({0} > 1e11, {0} / 1000, {0})") + " instead.";
}

bool are_strays(const Symptoms& seen) {
  const std::uint64_t count = seen.faults.wrong.count;
  return count == 1 ||
         static_cast<double>(count) <= kStrayShare * static_cast<double>(seen.audit.totals.rows);
}

/// The first few files that have this reach.
std::vector<std::string> files_with(Reach reach, const Audit& audit,
                                    std::span<const AuditedFile> files) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < files.size() && names.size() < 10; ++at) {
    if (audit.reaches[at] == reach) names.push_back(files[at].name);
  }
  return names;
}

std::string two_scales_advice(const Audit& audit, const ColumnUse& use,
                              std::span<const AuditedFile> files) {
  std::vector<std::string> labels;
  for (const std::string& name : files_with(Reach::above_one, audit, files)) {
    labels.push_back('"' + std::filesystem::path(name).filename().string() + '"');
  }
  const bool can_list = std::ranges::count(audit.reaches, Reach::above_one) == std::ssize(labels) &&
                        std::ranges::none_of(labels, [](const std::string& label) {
                          return label.find_first_of("{}\\") != std::string::npos;
                        });
  const std::string which =
      can_list ? fmt::format("source_file in ({})", fmt::join(labels, ", ")) : "CONDITION";
  return " To read each file on its own scale, give no --percent, and pass " +
         derived_instead(use, "if(" + which + ", {0} / 100, {0})") + " instead.";
}

std::string percent_remedy(const Symptoms& seen) {
  const std::vector<std::string> low = files_with(Reach::unknown, seen.audit, seen.files);
  if (seen.use.role == Role::baseline) {
    return " If it runs from 0 to 100 and the forecasts do not, pass " +
           derived_instead(seen.use, "{0} / 100") + " instead.";
  }
  if (!low.empty()) {
    return fmt::format(" No probability in {} is above 1.{}", low[0],
                       two_scales_advice(seen.audit, seen.use, seen.files));
  }
  const std::uint64_t rest = seen.audit.totals.rows - seen.faults.wrong.count;
  if (10 * rest <= seen.audit.totals.rows)
    return " If the column runs from 0 to 100, pass --percent.";
  return fmt::format(
      " {} of {} rows are not above 1. Only if those are percents too, pass --percent. If the "
      "scale differs by group, use {} instead.",
      count_text(rest), count_text(seen.audit.totals.rows),
      derived_instead(seen.use, "if(CONDITION, {0} / 100, {0})"));
}

std::string probability_remedy(const Symptoms& seen) {
  const WrongValues& values = seen.faults.values;
  const std::string_view first = seen.faults.wrong.text();
  const InputPlan& plan = seen.settings.plan;
  if (first.starts_with('['))
    return " If it holds a probability for each class, pass --classes top.";
  if (std::string mark = mark_advice(first); !mark.empty()) return mark;
  const bool are_few = 2 * seen.faults.wrong.count <= seen.audit.totals.rows;
  if (values.numbers == 0)
    return are_few ? std::string(kSkip) : " Check that it is the right column.";

  const double one = plan.percent ? 100 : 1;
  const bool can_derive = plan.classes.empty();
  const auto derived = [&](std::string_view formula) { return derived_instead(seen.use, formula); };
  if (values.least >= -kRoundingSlip * one && values.greatest <= (1 + kRoundingSlip) * one) {
    const std::string capped = fmt::format("min({{0}}, {})", one);
    return !can_derive ? " Rounding seems to have pushed them out. Mend them in the file."
                       : " If rounding pushed them out, pass " +
                             derived(values.least < 0 ? "max(" + capped + ", 0)" : capped) +
                             " to bring them back.";
  }
  if (!plan.percent && values.least > 1 && values.greatest <= 100 &&
      (!are_strays(seen) || seen.audit.totals.rows < 20)) {
    return percent_remedy(seen) + (are_strays(seen) ? std::string(kSkip) : "");
  }
  if (are_strays(seen)) return std::string(kSkip);
  if (!seen.faults.wrong.varied) return " If that stands for no forecast, pass --invalid skip.";
  if (values.least < 0 && values.least > -100 && values.greatest < 100 && can_derive) {
    return " If they are logits, pass " + derived("expit({0})") + " instead." +
           (values.greatest < 0 ? " If they are logarithms, use exp for expit." : "");
  }
  return " Check that it is the right column, or turn it into probabilities with --derive.";
}

std::string outcome_remedy(const Symptoms& seen) {
  const WrongValues& values = seen.faults.values;
  if (seen.settings.classes != Classes::none) {
    return " It must be a class's index from 0, or the text that * matched. If the classes count "
           "from 1, pass " +
           derived_instead(seen.use, "{0} - 1") + " instead.";
  }
  std::vector<std::string> labels;
  for (const WrongValues::Label& label : values.labels) {
    if (label[0] != '\0') labels.push_back(in_quotes(label.data()));
  }
  if (labels.size() == values.labels.size()) labels.back() = "and more";
  const std::string others =
      labels.size() > 1 ? fmt::format(" The other labels are {}.", fmt::join(labels, ", ")) : "";
  const bool has_fractions = values.fractions > 0 && values.least > 0 && values.greatest < 1;
  if (has_fractions && labels.size() > 2) {
    return " If these are the prices of open questions, and a column says which are resolved, "
           "pass " +
           derived_instead(seen.use, "if(resolved, {0}, missing)") + " instead.";
  }
  const auto both = OutcomeCode{kSawYes | kSawNo};
  if ((seen.audit.totals.outcome_flags & both) != both && !has_fractions) {
    return others + " Name the two labels with --outcomes YES,NO, the one that means yes first.";
  }
  if (values.numbers > 0 && values.fractions == 0 && values.least > 1 && values.least < 4 &&
      !are_strays(seen)) {
    return others + " If they are classes, pass --classes top with a probability for each, or " +
           derived_instead(seen.use, "predicted == {0}") + " with the predicted one's column.";
  }
  return others + " If such questions were voided or tied, --invalid skip leaves them out.";
}

}  // namespace

std::string name_in_expression(std::string_view column) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
  };
  const bool is_word = !column.empty() &&
                       std::isalpha(static_cast<unsigned char>(column[0])) != 0 &&
                       std::ranges::all_of(column, is_plain);
  const bool is_taken =
      std::ranges::any_of(std::array{"and", "or", "not", "in", "true", "false", "missing"},
                          [&](std::string_view word) { return same_word(column, word); });
  if (is_word && !is_taken) return std::string(column);
  std::string quoted = "`";
  for (const char letter : column)
    quoted += letter == '`' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return quoted + '`';
}

std::string mark_advice(std::string_view value) {
  if (!parse_number(trimmed(value), DecimalMark::point) || parse_number(trimmed(value))) return {};
  return " Its comma could mark decimals or thousands: pass --decimal-mark comma or point.";
}

std::string time_advice(std::string_view value) {
  if (is_missing_text(trimmed(value)))
    return " A row with no time is in no cluster." + std::string(kSkip);
  if (const auto number = parse_number(trimmed(value))) {
    const double size = std::abs(number->value);
    return fmt::format(" It is outside the years 0 to 9999. Name its unit, as in --time-unit {}.",
                       size < 1e14   ? "ms"
                       : size < 1e17 ? "us"
                                     : "ns");
  }
  if (parse_time(value, DateOrder::dmy) || parse_time(value, DateOrder::mdy)) {
    return " The order of its day and month is not settled, or differs from that of other rows: "
           "pass --date-order dmy or --date-order mdy.";
  }
  return " Write times as 2025-04-21 or 2025-04-21T09:30:00Z.";
}

std::string fault_text(const ColumnUse& use, const Fault& fault, const InputPlan& plan) {
  const std::string_view value = fault.text();
  const std::string shown = parse_number(value) ? printable(value) : in_quotes(value);
  const auto tally = [&](std::string_view noun) -> std::string {
    if (fault.count == 1) return {};
    if (fault.varied) return fmt::format(" It is the first of {} such {}.", fault.count, noun);
    return fmt::format(" It is the first of {} {} of {}.", fault.count, noun, shown);
  };
  switch (use.role) {
    case Role::weight:
      return fmt::format("{} is no weight. One is 0, or from {} to {}.{}", shown, kLeastWeight,
                         kGreatestWeight, tally("values"));
    case Role::probability:
    case Role::baseline:
      return fmt::format("{} is no probability from 0 to {}.{}", shown, plan.percent ? 100 : 1,
                         tally("values"));
    case Role::outcome:
      return fmt::format("the outcome {} is not one of {}.{}", shown,
                         !plan.classes.empty()   ? "the classes"
                         : plan.outcomes.empty() ? "1,0, true,false or yes,no"
                                                 : plan.outcomes,
                         tally("outcomes"));
    case Role::time:
      return fmt::format("{} cannot be read as a time.{}", shown, tally("values"));
    case Role::decimal:
      return fmt::format("{} is no number of size at most 1e19.{}", shown, tally("values"));
    default:
      return fmt::format(
          "the row has no cluster label.{}",
          fault.count == 1 ? "" : fmt::format(" It is the first of {} such rows.", fault.count));
  }
}

std::string remedy_text(const Symptoms& symptoms) {
  const std::string_view first = symptoms.faults.wrong.text();
  std::string mark = mark_advice(first);
  switch (symptoms.use.role) {
    case Role::probability:
    case Role::baseline:
      return probability_remedy(symptoms);
    case Role::outcome:
      return outcome_remedy(symptoms);
    case Role::weight:
      if (symptoms.faults.values.least < 0 && !are_strays(symptoms)) {
        return " If the sign is a trade's side, weigh by its size: --derive " +
               shell_word("w: abs(" + name_in_expression(symptoms.use.name) + ")") + " --weight w.";
      }
      return mark.empty() ? std::string(kSkip) : mark;
    case Role::time:
      if (symptoms.faults.counted_times > 0 && symptoms.faults.values.least > 1e11) {
        return " Other rows are Unix seconds." + mixed_units_advice(symptoms.use);
      }
      return time_advice(first);
    case Role::decimal:
      return mark;
    default:
      return " Name another column with --cluster." + std::string(kSkip);
  }
}

std::string doubt_text(const ColumnUse& use, const Fault& fault, const InputSettings& settings) {
  const std::string_view value = fault.text();
  if (use.role != Role::time) {
    return fmt::format("{} is read as a label. If it stands for none, pass --missing-label '{}'.",
                       in_quotes(value), printable(value));
  }
  if (settings.time_scale) {
    return fmt::format("{} is read in {}, as a time before 1974.{}", printable(value),
                       settings.plan.time_unit, mixed_units_advice(use));
  }
  const auto digits = parse_plain_integer(trimmed(value));
  if (const auto packed = digits ? packed_time(*digits) : std::nullopt) {
    return fmt::format(
        "{} could be {} or a count of seconds since 1970. Say which: --time-unit {} or "
        "--time-unit s.",
        *digits, time_label(*packed),
        std::string_view("yyyymmddhhmmss").substr(0, trimmed(value).size()));
  }
  return fmt::format(
      "{} is read as Unix seconds, a time before 1974. If that is wrong, pass --time-unit "
      "(yyyymmdd, excel, matlab).",
      printable(value));
}

std::string scale_warning(const Audit& audit, const ColumnUse& use,
                          std::span<const AuditedFile> files) {
  const std::vector<std::string> low = files_with(Reach::up_to_one, audit, files);
  if (low.empty()) return {};
  if (std::ranges::count(audit.reaches, Reach::above_one) == 0) {
    return "No probability is above 1%. If the column runs from 0 to 1, leave out --percent.";
  }
  return fmt::format("No probability in {} is above 1%, so it may run from 0 to 1.{}",
                     fmt::join(low, ", "), two_scales_advice(audit, use, files));
}

}  // namespace calsweep::input

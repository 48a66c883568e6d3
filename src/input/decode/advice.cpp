#include "input/decode/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/printable.hpp"
#include "input/decode/cells.hpp"
#include "input/decode/scale_advice.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

constexpr std::string_view kSkip = " To leave such rows out, pass --invalid skip.";
constexpr double kStrayShare = 0.05;
constexpr std::uint64_t kManyValues = 5;
constexpr double kRoundingSlip = 0.02;

std::string mixed_units_advice(const ColumnUse& use) {
  return " If seconds and milliseconds are mixed, give no --time-unit, and pass " +
         derived_instead(use, "if({0} > 1e11, {0} / 1000, {0})") + " instead.";
}

bool are_strays(const Symptoms& seen) {
  const std::uint64_t count = seen.faults.wrong.count;
  return count == 1 ||
         static_cast<double>(count) <= kStrayShare * static_cast<double>(seen.audit.totals.rows);
}

std::string probability_remedy(const Symptoms& seen) {
  const WrongValues& values = seen.faults.values;
  const std::string_view first = seen.faults.wrong.text();
  const InputPlan& plan = seen.settings.plan;
  if (first.starts_with('['))
    return " If it holds a probability for each class, pass --classes top.";
  const bool all_were_read = values.numbers == seen.faults.wrong.count;
  if (std::string mark = mark_advice(first); !mark.empty() && !all_were_read) return mark;
  const bool are_few = 2 * seen.faults.wrong.count <= seen.audit.totals.rows;
  if (values.numbers == 0)
    return are_few ? std::string(kSkip) : " Check that it is the right column.";

  const ScaledColumn column = scaled_column(seen);
  if (!column.scale.is_linear())
    return are_strays(seen) ? std::string(kSkip) : " Check that it is the right column and scale.";
  const double one = column.scale.one;
  const bool can_derive = plan.classes.empty();
  const auto derived = [&](std::string_view formula) { return derived_instead(seen.use, formula); };
  if (values.least >= -kRoundingSlip * one && values.greatest <= (1 + kRoundingSlip) * one) {
    const std::string capped = fmt::format("min({{0}}, {})", one);
    return !can_derive ? " Rounding seems to have pushed them out. Mend them in the file."
                       : " If rounding pushed them out, pass " +
                             derived(values.least < 0 ? "max(" + capped + ", 0)" : capped) +
                             " to bring them back.";
  }
  if (one == 1 && values.least > 1 && values.greatest <= 100 &&
      (!are_strays(seen) || seen.audit.totals.rows < 20)) {
    const bool is_whole = values.fractions == 0;
    const std::string rival =
        is_whole && values.greatest <= 10
            ? fmt::format(" If it runs from 0 to 10, pass {}.", scale_option(seen.use, "10"))
        : values.numbers == seen.audit.totals.rows && !is_whole
            ? fmt::format(" If they are decimal odds, pass {}.", scale_option(seen.use, "odds"))
            : "";
    return rival + percent_remedy(column, seen.audit.totals.rows) +
           (are_strays(seen) ? std::string(kSkip) : "");
  }
  if (are_strays(seen)) return std::string(kSkip);
  if (!seen.faults.wrong.varied) return " If that stands for no forecast, pass --invalid skip.";
  if (values.least < 0 && values.least > -100 && values.greatest < 100 && can_derive) {
    return fmt::format(" If they are logits, pass {}.", scale_option(seen.use, "logit")) +
           (values.greatest < 0
                ? fmt::format(" If they are logarithms, pass {}.", scale_option(seen.use, "log"))
                : "");
  }
  return " Check that it is the right column, or turn it into probabilities with --derive.";
}

std::string outcome_remedy(const Symptoms& seen) {
  const WrongValues& values = seen.faults.values;
  if (seen.settings.classes != Classes::none) {
    return " It must be a class's index from 0, the text that * matched, or one of --class-names. "
           "If the classes count from 1, pass " +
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
  if ((seen.audit.totals.yes == 0 || seen.audit.totals.no == 0) && !has_fractions) {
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

bool are_percents(const Symptoms& symptoms) {
  const WrongValues& values = symptoms.faults.values;
  const Role role = symptoms.use.role;
  return (role == Role::probability || role == Role::baseline) &&
         scaled_column(symptoms).scale.is_unit() && symptoms.faults.wrong.varied &&
         values.least > 1 && values.greatest > 2 && values.greatest <= 100 &&
         values.numbers >= kManyValues && !are_strays(symptoms);
}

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

std::string lost_digits_text(std::string_view label) {
  return fmt::format(
      "the identifier {} has lost digits, as in a spreadsheet or a column of floats, so different "
      "questions may look alike. Export the identifiers again, as text.",
      printable(label));
}

bool may_count_days(std::string_view value) {
  const double days = parse_number(trimmed(value)).value_or(WrittenNumber{}).value;
  return (days > 30'000 && days < 60'000) || (days > 720'000 && days < 750'000);  // 1980s to 2050s.
}

std::string mark_advice(std::string_view value) {
  value = trimmed(value);
  if (!parse_number(value, DecimalMark::point) || parse_number(value, DecimalMark::either))
    return {};
  return " Its separator could mark decimals or thousands: pass --decimal-mark comma or point.";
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

std::string fault_text(const ColumnUse& use, const Fault& fault, const InputSettings& settings) {
  const InputPlan& plan = settings.plan;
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
      return fmt::format(
          "{} is no {}.{}", shown,
          (use.role == Role::baseline ? settings.baseline_scale : settings.scale).noun(),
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
      return fmt::format("{} is no number.{}", shown, tally("values"));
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
      return time_advice(first) +
             (symptoms.use.is_deadline ? " If it holds no deadlines, pass --deadline none." : "");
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
      "{} is a time before 1974 if it counts Unix seconds. Name its unit: --time-unit excel, "
      "matlab or s.",
      printable(value));
}

}  // namespace calsweep::input

#include "plan/settings.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <type_traits>

#include "calsweep/error.hpp"
#include "core/words.hpp"

namespace calsweep::plan {

std::vector<Setting> settings_of(Instructions& instructions) {
  using enum Binding;
  Plan& plan = instructions.plan;
  InputPlan& input = plan.input;
  constexpr bool kAddedLater = true;
  // clang-format off
  return {
    {"out", &instructions.out, free, "Results", "DIR", "The result folder. Required."},
    {"force", &instructions.force, free, "Results", "", "Replace an earlier result folder."},
    {"no-report", &instructions.no_report, free, "Results", "", "Leave out report.html, diagram.svg and sweep.svg."},
    {"diagrams", &plan.diagrams, free, "Results", "primary|all", "With all, also write diagrams/, which has an SVG for each slice."},
    {"verbose", &instructions.verbose, free, "Results", "", "Print more slices, pairs and findings."},
    {"keep-replicates", &plan.keep_replicates, extra, "Results", "", "Store the primary rule's replicates in results.h5."},
    {"fail-if", &plan.fail_if, extra, "Results", "EXPR", "Exit with status 3 if a slice meets this condition on slices.csv, such as 'verdict == \"miscalibrated\"'.", kAddedLater},

    {"probability", &input.probability, fixed, "Input", "NAME", "The column of probabilities. NAME[1] is a column of a matrix."},
    {"outcome", &input.outcome, fixed, "Input", "NAME", "The column of outcomes."},
    {"time", &input.time, fixed, "Input", "NAME", "The column of times."},
    {"deadline", &plan.deadline, fixed, "Input", "NAME|none", "The column of each question's scheduled end. Only questions that are due count as resolved. Default: deadline, if there is one.", kAddedLater},
    {"as-of", &plan.as_of, fixed, "Input", "DATE", "When a question must be due. Default: read from the outcomes.", kAddedLater},
    {"late", &plan.late, fixed, "Input", "drop|keep", "Whether forecasts that were made after their deadline are scored.", kAddedLater},
    {"table", &input.table, fixed, "Input", "PATH", "The HDF5 group or compound dataset, or the list in a JSON document, if several could be meant."},
    {"percent", &input.percent, fixed, "Input", "", "The same as --scale percent."},
    {"scale", &input.scale, fixed, "Input", "unit|percent|N|logit|log|odds", "How the probabilities are written. N, such as 10, stands for certainty, and odds are decimal. Under --classes, logits go through a softmax.", kAddedLater},
    {"baseline-scale", &input.baseline_scale, fixed, "Input", "SCALE", "How the baseline is written. Default: as the probabilities are.", kAddedLater},
    {"decimals", &input.decimals, fixed, "Input", "D", "Round probabilities to D places (0 to 9), half to even."},
    {"outcomes", &input.outcomes, fixed, "Input", "YES,NO", "Outcome labels other than 1,0 or true,false or yes,no."},
    {"invalid", &input.invalid, fixed, "Input", "refuse|skip", "What to do with an impossible probability or outcome."},
    {"time-unit", &input.time_unit, fixed, "Input", "UNIT", "Of times that are bare numbers: s, ms, us, ns, yyyymmdd, excel or matlab. Default: Unix seconds."},
    {"date-order", &input.date_order, fixed, "Input", "dmy|mdy|ymd", "How to read a date such as 03/04/2025."},
    {"decimal-mark", &input.decimal_mark, fixed, "Input", "point|comma", "How to read a number such as 1,250."},
    {"missing-label", &input.missing_label, fixed, "Input", "TEXT", "A label such as NA, or a number in an expression such as -9999, that stands for none."},
    {"unwritten", &input.unwritten, fixed, "Input", "refuse|fill", "What to do with HDF5 rows that were never written."},
    {"encoding", &input.encoding, fixed, "Input", "NAME", "Of text files, such as windows-1252 or utf-16."},
    {"delimiter", &input.delimiter, fixed, "Input", "CHAR|tab|space", "Between CSV fields. Default: comma, tab, semicolon or bar, as the header shows."},
    {"header-line", &input.header_line, fixed, "Input", "N", "The line that names a CSV file's columns. 0 finds it, below any title."},
    {"ragged", &input.ragged, fixed, "Input", "refuse|pad|skip", "What to do with a CSV row that has too few or too many fields."},
    {"quote", &input.quote, fixed, "Input", "CHAR|none", "Around CSV fields. Default: the double quote.", kAddedLater},

    {"questions", &input.questions, fixed, "Shape", "FILE", "A table with a row for each question, whose columns are joined by --question. Repeatable.", kAddedLater},
    {"unmatched", &input.unmatched, fixed, "Shape", "refuse|open", "What to do if --questions has the outcomes, but lacks over a quarter of the rows.", kAddedLater},
    {"forecasters", &input.forecasters, fixed, "Shape", "COL,...", "A column of probabilities for each forecaster; * matches any text. Adds the column forecaster.", kAddedLater},
    {"classes", &input.classes, fixed, "Shape", "top|each", "--probability holds a value for each class. Judge the top class, or each. Adds the column class.", kAddedLater},
    {"class-names", &input.class_names, fixed, "Shape", "A,B,...", "Names for the places of a list of classes, if the outcome is a name.", kAddedLater},
    {"count", &input.count, fixed, "Shape", "NAME", "The column of how many forecasts a row stands for.", kAddedLater},
    {"events", &input.events, fixed, "Shape", "NAME", "With --count: the column of how many of them came true, in place of --outcome.", kAddedLater},
    {"derive", &input.derive, fixed, "Shape", "'NAME: EXPR'", "Add a column, such as 'p: expit(logit)'. Repeatable.", kAddedLater},

    {"bins", &plan.bins, fixed, "Bins", "RULE", "The primary rule: width:K, quantile:K, logit:K, decades, edges:A/B/C, distinct or isotonic. Add :left for [a, b)."},
    {"sweep", &plan.sweep, may_grow, "Bins", "RULE,...|none", "Rules that check the primary. width:5..20 is every count from 5 to 20."},
    {"min-support", &plan.min_support, fixed, "Bins", "N", "A bin worth fewer independent forecasts is sparse."},

    {"question", &plan.question, fixed, "Uncertainty", "NAME,...", "What is forecast: a column, or a key of several. Default: question or question_id, else the column of --cluster, else one whose rows share their outcomes.", kAddedLater},
    {"cluster", &input.cluster, fixed, "Uncertainty", "NAME|none", "What is resampled: a column, or time:month and the like. Default: the question."},
    {"replicates", &plan.replicates, fixed, "Uncertainty", "B", "Bootstrap replicates. 0 turns the bootstrap off."},
    {"seed", &plan.seed, fixed, "Uncertainty", "S", "Seed of the bootstrap."},
    {"confidence", &plan.confidence, fixed, "Uncertainty", "C", "Level of every interval."},
    {"shocks", &plan.shocks, fixed, "Uncertainty", "auto|none", "Where there are times or deadlines, allow for shocks that questions share, if the data show them.", kAddedLater},

    {"by", &plan.by, fixed, "Study", "COL,...", "Also analyse each combination of these columns' values."},
    {"period", &plan.period, fixed, "Study", "UNIT", "Also analyse each UTC day, week, month, quarter or year."},
    {"population", &plan.population, fixed, "Study", "'NAME@VERSION: EXPR'", "Also analyse the rows that EXPR selects, and the rest. Repeatable."},
    {"compare", &plan.compare, fixed, "Study", "COL", "Compare this column's values in pairs, on the forecasts that match."},
    {"pair-by", &plan.pair_by, fixed, "Study", "COL,...", "Match rows of --compare when these agree; time:day and the like are allowed. Default: the question, and the day if both sides have one in common.", kAddedLater},
    {"first", &plan.first, fixed, "Study", "", "Add the population first@v1: each question's earliest rows, for each value of --by and --compare.", kAddedLater},

    {"baseline", &plan.baseline, fixed, "Decisions", "COL", "Hold the forecasts against this column of probabilities, such as the market's.", kAddedLater},
    {"weight", &plan.weight, fixed, "Decisions", "COL", "Weigh each row by this column, which must be known when the forecast is made.", kAddedLater},
    {"search", &plan.search, fixed, "Decisions", "COL,...", "Test every value of these columns, and every pair of values, for a gap.", kAddedLater},
    {"detect", &plan.detect, fixed, "Decisions", "GAP", "The gap worth finding, for which clusters_needed is given.", kAddedLater},
    {"tolerance", &plan.tolerance, fixed, "Decisions", "D", "The error that is small enough for within_tolerance. It is for forecasts of 0.5, and shrinks with p (1 - p).", kAddedLater},
    {"monitor", &plan.monitor, fixed, "Decisions", "", "Give an e-value that stays valid however often the growing archive is analysed. Needs deadlines.", kAddedLater},
    {"recalibrate", &plan.recalibrate, extra, "Decisions", "", "Fit recalibration maps, and judge them on clusters that they have not seen."},

    {"device", &instructions.device, free, "Machine", "auto|cpu|cuda[:I]", "Where the work runs. cuda fails rather than fall back."},
    {"threads", &instructions.threads, free, "Machine", "N", "0 is all the CPUs granted."},
    {"memory", &instructions.memory, free, "Machine", "SIZE", "Host memory to stay within, such as 4G. Default: most of what is granted."},
    {"checkpoint", &instructions.checkpoint, free, "Machine", "DIR", "Save progress there, also on SIGTERM or SIGUSR1, and go on from it if it is there."},
    {"checkpoint-seconds", &instructions.checkpoint_seconds, free, "Machine", "S", "The time between saves."},
  };
  // clang-format on
}

namespace {

template <class Number>
Number parse_number(const Setting& setting, std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) {
    throw InputError(fmt::format("--{} {} is out of range.", setting.name, text));
  }
  if (error != std::errc{} || end != text.data() + text.size() ||
      !std::isfinite(static_cast<double>(number))) {
    const char* wanted = std::is_floating_point_v<Number> ? "a number such as 0.95"
                         : std::is_signed_v<Number>       ? "a whole number in plain digits"
                                                          : "a whole number that is not negative";
    throw InputError(fmt::format("--{} takes {}, not \"{}\".", setting.name, wanted, text));
  }
  return number;
}

bool parse_flag(const Setting& setting, std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  throw InputError(fmt::format("--{} is true or false, not \"{}\".", setting.name, text));
}

}  // namespace

void assign(const Setting& setting, std::span<const std::string> typed) {
  if (typed.size() != 1 && !setting.is_repeatable() && !setting.is_comma_list()) {
    throw InputError(fmt::format("--{} takes one value, not {}.", setting.name, typed.size()));
  }
  const std::string joined = fmt::format("{}", fmt::join(typed, ","));
  const std::string_view text = without_outer_spaces(joined);
  const auto store = [&]<class Value>(Value* member) {
    if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
      *member = setting.is_comma_list() ? comma_list(text) : Value(typed.begin(), typed.end());
    } else if constexpr (std::is_same_v<Value, std::string>) {
      *member = setting.name == "delimiter" && joined == " "    ? "space"
                : setting.name == "delimiter" && joined == "\t" ? "tab"
                                                                : text;
    } else if constexpr (std::is_same_v<Value, bool>) {
      *member = parse_flag(setting, text);
    } else {
      *member = parse_number<Value>(setting, text);
    }
  };
  std::visit(store, setting.member);
}

std::string value_text(const Setting& setting) {
  const auto write = []<class Value>(const Value* member) {
    if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
      return fmt::format("{}", fmt::join(*member, ","));
    } else {
      return fmt::format("{}", *member);
    }
  };
  return std::visit(write, setting.member);
}

std::uint64_t parse_memory_size(std::string_view text) {
  if (text.empty()) return 0;
  const char* const last = text.data() + text.size();
  double size = 0;
  const char* const end = std::from_chars(text.data(), last, size).ptr;
  std::string unit = folded_name({end, last});
  if (const auto power = std::string_view("kmgt").find(unit.c_str()[0]);
      power != std::string_view::npos) {
    size = std::ldexp(size, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  if ((!unit.empty() && unit != "b") || !(size >= 1 && size < 0x1p63)) {
    throw InputError(fmt::format("--memory takes a size such as 512M or 4G, not \"{}\".", text));
  }
  return static_cast<std::uint64_t>(size);
}

}  // namespace calsweep::plan

#include "apps/cli/simulate_command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <memory>

#include "apps/simulate/simulate.hpp"
#include "calsweep/error.hpp"
#include "core/printable.hpp"

namespace calsweep::apps {
namespace {

struct SimulateOptions {
  Simulation simulation;
  ArchiveFormat format;
  std::string out;
  bool force = false;
  int threads = 0;
};

/// Reads 1000000 and 1e6 alike.
std::int64_t parse_count(std::string_view option, const std::string& text) {
  double count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error == std::errc() && stop == end && count == std::floor(count) && std::abs(count) < 1e18) {
    return static_cast<std::int64_t>(count);
  }
  throw InputError(fmt::format("{} is '{}': give a whole number, such as 5000 or 1e9.", option,
                               printable(text)));
}

void add_shape_options(CLI::App& command, Simulation& simulation) {
  const auto add_count = [&](const char* name, auto& count, const char* help) {
    const auto read = [name, &count](const std::string& text) { count = parse_count(name, text); };
    return command.add_option_function<std::string>(name, read, help)->type_name("N");
  };
  add_count("--rows", simulation.rows, "Forecasts, such as 5000 or 1e9")
      ->default_str(std::to_string(simulation.rows));
  add_count("--questions", simulation.questions,
            "Questions; a third of the rows by default (2000 with --days); 0 for independent rows");
  command.add_flag("--uneven", simulation.uneven, "Give a few questions very many of the rows");
  command.add_flag("--shuffled", simulation.shuffled, "Scatter the rows of each question");
  command.add_option("--models", simulation.models, "Models, which take the rows in turn");
  command.add_option("--start", simulation.start, "The first day");
  command.add_option("--months", simulation.months, "The span of the questions' times");
  command.add_option("--unresolved", simulation.unresolved, "The share of open questions");
  command.add_option("--seed", simulation.seed, "The same seed gives the same rows");
}

void add_path_options(CLI::App& command, Simulation& simulation) {
  command.add_option("--days", simulation.days,
                     "Forecast daily whether each question happens within this many days");
  command.add_option(
      "--not-due", simulation.not_due,
      "With --days, the share of questions whose deadline is after the archive's end");
}

/// Only here is an option that was typed told apart from its default.
void settle_path_options(const CLI::App& command, Simulation& simulation) {
  if (!simulation.days) return;
  constexpr const char* kOneChance =
      "every model knows the true chance: use --slope or --shift to make them differ";
  for (const auto& [option, reason] :
       {std::pair{"--rows", "the paths decide the number of rows: use --questions instead"},
        {"--uneven", "a question has rows for as long as it is open: leave it out"},
        {"--unresolved", "the deadlines decide what is unresolved: use --not-due instead"},
        {"--disagreement", kOneChance},
        {"--margin", kOneChance}}) {
    if (command.count(option) == 0) continue;
    throw InputError(fmt::format("{} does not go with --days, since {}.", option, reason));
  }
  // Two places would turn the small chances near a deadline into 0, which is miscalibrated.
  if (command.count("--decimals") == 0) simulation.decimals.reset();
}

void add_forecast_options(CLI::App& command, Simulation& simulation) {
  CLI::Option* decimals =
      command.add_option("--decimals", simulation.decimals, "Places of each forecast, 1 to 9")
          ->default_str("2");
  command
      .add_flag_callback(
          "--continuous", [&simulation] { simulation.decimals.reset(); }, "Do not round forecasts")
      ->excludes(decimals);
  command.add_option("--base-rate", simulation.base_rate, "The share of events that happen");
  command.add_option("--disagreement", simulation.disagreement,
                     "How far forecasts of one question differ, 0 to 1");
  command.add_option("--slope", simulation.slope, "Below 1 is overconfident; one for each model")
      ->delimiter(',');
  command.add_option("--shift", simulation.shift, "Above 0, events outrun forecasts; likewise")
      ->delimiter(',');
  command.add_option("--margin", simulation.margin, "Keeps chances away from 0 and 1; likewise")
      ->delimiter(',');
  CLI::Option* regime_shift =
      command.add_option("--regime-shift", simulation.regime_shift, "A further shift in one month");
  command.add_option("--regime-month", simulation.regime_month, "That month, counted from 1")
      ->needs(regime_shift);
}

void add_file_options(CLI::App& command, SimulateOptions& options) {
  command
      .add_option("--without", options.format.without,
                  "Columns to leave out: question, model, time, deadline, market")
      ->delimiter(',')
      ->default_str("");
  command.add_flag("--float32", options.format.float32, "Store probabilities in four bytes");
  command.add_flag("--string-ids", options.format.string_ids, "Name questions by 36 characters");
  command.add_flag("--gzip", options.format.gzip, "Compress with shuffle and gzip");
  command.add_option("--threads", options.threads, "0 uses the CPUs granted")
      ->check(CLI::Range(0, 4096));
  command.add_flag("--force", options.force, "Replace an earlier synthetic archive");
}

}  // namespace

void add_simulate_command(CLI::App& app) {
  const auto options = std::make_shared<SimulateOptions>();
  CLI::App& command =
      *app.add_subcommand("simulate", "Write a synthetic archive whose true calibration is known");
  command.footer("A forecast p comes true with the chance logistic(slope * logit(p) + shift).");
  command.option_defaults()->always_capture_default();
  command.add_option("--out", options->out, "The HDF5 file to write")->required();
  add_shape_options(command, options->simulation);
  add_path_options(command, options->simulation);
  add_forecast_options(command, options->simulation);
  add_file_options(command, *options);
  command.callback([options, &command] {
    settle_path_options(command, options->simulation);
    const std::int64_t rows = write_simulated_archive(
        options->simulation, options->format, options->out, options->force, options->threads);
    fmt::print("Wrote {} synthetic forecasts to {}\n", rows, printable(options->out));
  });
}

}  // namespace calsweep::apps

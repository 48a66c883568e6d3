#include "apps/cli/program.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <new>
#include <string_view>

#include "calsweep/error.hpp"
#include "core/printable.hpp"

namespace calsweep::apps {
namespace {

/// Only lines that are indented continue a message, so a file's text cannot pose as a new one.
ExitStatus fail(ExitStatus status, std::string_view message) {
  constexpr std::string_view kContinuation = "\n  ";
  std::string text = status > kWrongInput ? "calsweep: " : "calsweep: error: ";
  for (std::size_t end = 0; (end = message.find(kContinuation)) != std::string_view::npos;) {
    text += printable(message.substr(0, end));
    text += kContinuation;
    message.remove_prefix(end + kContinuation.size());
  }
  text += printable(message) + '\n';
  std::fputs(text.c_str(), stderr);
  return status;
}

ExitStatus refuse_command_line(const CLI::App& program, const CLI::ParseError& error) {
  const auto chosen = program.get_subcommands();
  const std::string command = chosen.empty() ? "" : chosen.front()->get_name() + " ";
  const auto unknown = program.remaining();
  const std::string cause = chosen.empty() && !unknown.empty()
                                ? fmt::format("There is no command \"{}\"", unknown.front())
                                : error.what();
  return fail(kWrongInput,
              fmt::format("{}\n  See: {} {}--help", cause, program.get_name(), command));
}

}  // namespace

ExitStatus report_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    return fail(kWrongInput, error.what());
  } catch (const ConditionMet& met) {
    return fail(kConditionMet, met.what());
  } catch (const StoppedEarly& stop) {
    return fail(kStoppedEarly, stop.what());
  } catch (const std::bad_alloc&) {
    return fail(kMachineFailed, "Out of memory. Give --memory a size that this machine has free.");
  } catch (const std::exception& error) {
    return fail(kMachineFailed, error.what());
  }
}

ExitStatus run_program(int argc, const char* const* argv,
                       const std::function<void(CLI::App&)>& add_commands) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails a write, as a full disk does.
  CLI::App program("Tells whether probability forecasts are calibrated.", "calsweep");
  program.require_subcommand(1);
  program.set_version_flag(
      "--version", "calsweep " CALSWEEP_VERSION
                   "\ncpu: OpenMP, with SIMD chosen at run time\ncuda: " CALSWEEP_CUDA_BACKEND);
  try {
    add_commands(program);
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    program.exit(request);
  } catch (const CLI::ParseError& error) {
    return refuse_command_line(program, error);
  } catch (...) {
    return report_failure(std::current_exception());
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    return fail(kMachineFailed, "Cannot write to standard output.");
  return kDone;
}

}  // namespace calsweep::apps

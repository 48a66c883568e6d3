#include "machine.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "fault.hpp"

namespace calsweep::emulator {
namespace {

/// KIND or KIND:NUMBER. docs/gpu.md lists the kinds.
Card card_of(const std::string& text) {
  const std::size_t colon = text.find(':');
  Card card = {text.substr(0, colon)};
  const auto number_or = [&](std::uint64_t usual) {
    return colon == std::string::npos ? usual : std::stoull(text.substr(colon + 1));
  };
  if (card.kind == "small") {
    card.memory = number_or(64) << 20;
  } else if (card.kind == "full") {
    card.used = card.memory - (number_or(0) << 20);
  } else if (card.kind == "failing") {
    card.launches_left = number_or(0);
  } else if (card.kind != "large" && card.kind != "exclusive" && card.kind != "no-pools" &&
             card.kind != "wrong") {
    fault("CALSWEEP_EMULATOR_CARDS names \"{}\", which is no kind of card", text);
  }
  return card;
}

}  // namespace

Machine::Machine() {
  const char* const wanted = std::getenv("CALSWEEP_EMULATOR_CARDS");
  std::istringstream list(wanted != nullptr ? wanted : "large");
  for (std::string text; std::getline(list, text, ',');) cards.push_back(card_of(text));
}

Card& Machine::current_card(const char* call) {
  if (this_thread.card < 0) fault("{} on a thread that has selected no device", call);
  return cards[this_thread.card];
}

Stream& Machine::stream_of(cudaStream_t handle, const char* call) {
  current_card(call);
  auto* stream = reinterpret_cast<Stream*>(handle);
  if (!streams.contains(stream)) fault("{} on the default stream or a destroyed one", call);
  if (stream->card != this_thread.card) {
    fault("{} on a stream of card {} while card {} is current", call, stream->card,
          this_thread.card);
  }
  return *stream;
}

cudaError_t Machine::wait(Stream& stream, std::uint64_t position) {
  if (stream.done < position) ++counts.waits;
  for (; stream.done < position; ++stream.done) {
    stream.queue.front()();
    stream.queue.pop_front();
  }
  return cards[stream.card].failure;
}

cudaError_t Machine::wait_for_card(int card) {
  for (Stream* stream : streams) {
    if (stream->card == card) wait(*stream, stream->end());
  }
  return cards[card].failure;
}

void Machine::add_time(std::chrono::duration<double> spent) {
  if (gettid() == getpid()) seconds += spent.count();
  if (std::exchange(downloaded, false)) counts.emulating_seconds = seconds;
}

void Machine::finish() const {
  if (const char* const file = std::getenv("CALSWEEP_EMULATOR_COUNTS")) {
    std::string by_kernel;
    for (const auto& [function, kernel] : kernels) {
      by_kernel += fmt::format("{}\n    \"{}\": {}", by_kernel.empty() ? "" : ",",
                               kernel.readable_name, kernel.launches);
    }
    std::ofstream out(file);
    out << fmt::format(
        R"({{
  "format_version": 1,
  "launches": {},
  "waits": {},
  "uploaded_bytes": {},
  "downloaded_bytes": {},
  "peak_device_bytes": {},
  "peak_pinned_bytes": {},
  "emulating_seconds": {},
  "kernels": {{{}
  }}
}}
)",
        counts.launches, counts.waits, counts.uploaded_bytes, counts.downloaded_bytes,
        counts.peak_device_bytes, counts.peak_pinned_bytes, counts.emulating_seconds, by_kernel);
    if (!out.flush()) fault("cannot write CALSWEEP_EMULATOR_COUNTS, {}", file);
  }
  if (allocations.size() + pinned.size() + streams.size() + events.size() > 0) {
    fault("a leak of {} device allocations, {} pinned buffers, {} streams and {} events",
          allocations.size(), pinned.size(), streams.size(), events.size());
  }
}

Machine& machine() {
  // Made while kernels are registered, before main, so that it finishes after the program does.
  static Machine* const one = [] {
    std::atexit([] { machine().finish(); });
    return new Machine;
  }();
  return *one;
}

}  // namespace calsweep::emulator

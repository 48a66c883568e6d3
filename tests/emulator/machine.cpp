#include "machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "counts_file.hpp"
#include "fault.hpp"

namespace calsweep::emulator {
namespace {

/// KIND or KIND:NUMBER. README.md lists the kinds.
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
  } else if (card.kind == "pins-little") {
    card.most_pinned_bytes = number_or(0) << 20;
  } else if (card.kind == "pins-once") {
    card.pins_left = 1;
  } else if (card.kind != "large" && card.kind != "nameless" && card.kind != "exclusive" &&
             card.kind != "no-pools" && card.kind != "wrong" && card.kind != "old-driver") {
    fault("CALSWEEP_EMULATOR_CARDS names \"{}\", which is no kind of card", text);
  }
  return card;
}

}  // namespace

Machine::Machine() {
  const char* const wanted = std::getenv("CALSWEEP_EMULATOR_CARDS");
  std::istringstream list(wanted != nullptr ? wanted : "large");
  for (std::string text; std::getline(list, text, ',');) cards.push_back(card_of(text));
  const char* const seed = std::getenv("CALSWEEP_EMULATOR_RACES");
  if (seed == nullptr || *seed == '\0') return;
  char* end = nullptr;
  races = RaceCheck{std::mt19937_64(std::strtoull(seed, &end, 10))};
  if (*end != '\0') fault("CALSWEEP_EMULATOR_RACES is \"{}\", which is no whole number", seed);
  memory.checks_streams = true;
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

Step Machine::next_step(Stream& stream, std::string_view name) const {
  stream.clock.follow(host_clock);
  stream.clock.advance(stream.number);
  return {name, stream.number, stream.clock};
}

void Machine::enqueue(Stream& stream, std::string_view name,
                      std::function<void(const Step&)> run) const {
  stream.queue.push_back({next_step(stream, name), std::move(run)});
}

Stream* Machine::stream_short_of(const Stream::Mark& mark) const {
  const auto found = std::ranges::find(streams, mark.stream, &Stream::number);
  return found != streams.end() && (*found)->done < mark.position ? *found : nullptr;
}

bool Machine::run_until(const Stream::Mark& mark) {
  Stream* const behind = stream_short_of(mark);
  if (behind == nullptr) return false;
  for (Stream& stream = *behind; stream.done < mark.position; ++stream.done) {
    const Stream::Work& work = stream.queue.front();
    work.run(work.step);
    memory.finish_step(work.step);
    stream.queue.pop_front();
  }
  return true;
}

cudaError_t Machine::wait(int card, const Stream::Mark& mark) {
  if (run_until(mark)) ++counts.waits;
  host_clock.follow(mark.clock);
  return cards[card].failure;
}

cudaError_t Machine::wait_for_card(int card) {
  for (const Stream* stream : streams) {
    if (stream->card == card) wait(*stream);
  }
  return cards[card].failure;
}

void Machine::add_cost(RegisteredKernel& kernel, const Stream& stream, const Cost& cost) {
  if (std::exchange(last_stream_to_launch, stream.number) != stream.number) {
    for (auto& [function, any] : kernels) any.job_cost = {};
  }
  kernel.cost.add(cost);
  kernel.job_cost.add(cost);
}

void Machine::add_time(std::chrono::duration<double> spent) {
  if (gettid() == getpid()) seconds += spent.count();
  if (std::exchange(downloaded, false)) counts.emulating_seconds = seconds;
}

void Machine::finish() const {
  if (const char* const file = std::getenv("CALSWEEP_EMULATOR_COUNTS")) write_counts(*this, file);
  if (allocations.size() + pinned.size() + streams.size() + events.size() + pools.size() > 0) {
    fault("a leak of {} device allocations, {} pinned buffers, {} streams, {} events and {} pools",
          allocations.size(), pinned.size(), streams.size(), events.size(), pools.size());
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

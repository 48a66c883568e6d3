#include "watch.hpp"

#include <nanobind/nanobind.h>

#include <future>

#include "calsweep/error.hpp"

namespace calsweep::python {

namespace nb = nanobind;

Watch::Watch(std::function<void(const std::string&)> show, bool redraws)
    : show_(std::move(show)),
      stream_(fopencookie(this, "w", {nullptr, collect, nullptr, nullptr}), std::fclose),
      progress_(stream_.get(), redraws) {
  if (!stream_) throw std::bad_alloc();
}

void Watch::run(const std::function<void()>& work) {
  constexpr std::chrono::milliseconds kBetweenLooks(50);
  std::future<void> running = std::async(std::launch::async, work);
  const auto ends_soon = [&] {
    const nb::gil_scoped_release released;
    return running.wait_for(kBetweenLooks) == std::future_status::ready;
  };
  std::exception_ptr interruption;
  while (!ends_soon()) {
    if (interruption) continue;
    try {
      if (is_exiting) PyErr_SetNone(PyExc_SystemExit);
      if (is_exiting || PyErr_CheckSignals() != 0) throw nb::python_error();
      show_collected();
    } catch (...) {
      interruption = std::current_exception();
      stopped_ = true;
    }
  }
  progress_.clear();
  show_collected();
  if (interruption) std::rethrow_exception(interruption);
  running.get();
}

void Watch::throw_if_stopped() const {
  if (stopped_) throw StoppedEarly("Interrupted.");
}

double Watch::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

ssize_t Watch::collect(void* watch, const char* text, std::size_t bytes) {
  auto& self = *static_cast<Watch*>(watch);
  const std::scoped_lock lock(self.mutex_);
  self.collected_.append(text, bytes);
  return static_cast<ssize_t>(bytes);
}

void Watch::show_collected() {
  std::fflush(stream_.get());
  std::string text;
  {
    const std::scoped_lock lock(mutex_);
    text.swap(collected_);
  }
  if (show_ && !text.empty()) show_(text);
}

}  // namespace calsweep::python

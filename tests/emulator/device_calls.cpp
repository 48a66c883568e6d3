// The runtime's functions for cards, errors, streams and events.
#include <algorithm>
#include <cstring>
#include <utility>

#include "fault.hpp"
#include "machine.hpp"

using namespace calsweep::emulator;

namespace {

bool has_old_driver(const Machine& state) {
  return !state.cards.empty() && state.cards[0].kind == "old-driver";
}

bool has_card(const Machine& state, int card) {
  return card >= 0 && card < std::ssize(state.cards);
}

Event& event_of(Machine& state, cudaEvent_t handle, const char* call) {
  state.current_card(call);
  auto* event = reinterpret_cast<Event*>(handle);
  if (!state.events.contains(event)) fault("{} of an event that does not exist", call);
  if (event->card != this_thread.card) fault("{} of an event of another card", call);
  return *event;
}

}  // namespace

cudaError_t cudaGetLastError() { return std::exchange(this_thread.last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return this_thread.last_error; }
const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorDevicesUnavailable:
      return "the device is busy or unavailable";
    case cudaErrorNotSupported:
      return "operation not supported";
    case cudaErrorECCUncorrectable:
      return "uncorrectable ECC error";
    case cudaErrorNoKernelImageForDevice:
      return "this build holds no PTX that the emulator can read";
    default:
      return "another error";
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  return runtime_call([&](Machine& state) {
    *version = has_old_driver(state) ? 12040 : CUDART_VERSION;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return runtime_call([&](Machine& state) {
    state.counts.driver_started = true;
    if (has_old_driver(state)) return cudaErrorInsufficientDriver;
    if (std::ranges::any_of(state.code, [](auto& code) { return code.ptx.empty(); })) {
      return cudaErrorNoKernelImageForDevice;
    }
    *count = static_cast<int>(state.cards.size());
    return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
  });
}

cudaError_t cudaSetDevice(int card) {
  return runtime_call([&](Machine& state) {
    if (!has_card(state, card)) return cudaErrorInvalidDevice;
    const Card& chosen = state.cards[card];
    if (chosen.kind == "exclusive") return cudaErrorDevicesUnavailable;
    if (chosen.kind == "full" && state.allocations.empty() && chosen.used == chosen.memory) {
      return cudaErrorMemoryAllocation;
    }
    this_thread.card = card;
    state.counts.cards_started.insert(card);
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int* card) {
  return runtime_call([&](Machine& state) {
    state.current_card("cudaGetDevice");
    *card = this_thread.card;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int card) {
  return runtime_call([&](Machine& state) {
    if (!has_card(state, card)) return cudaErrorInvalidDevice;
    if (state.cards[card].kind == "nameless") return cudaErrorUnknown;
    *properties = {};
    fmt::format_to(properties->name, "emulated {} card", state.cards[card].kind);
    properties->uuid.bytes[0] = static_cast<char>(card);
    properties->totalGlobalMem = state.cards[card].memory;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int card) {
  return runtime_call([&](Machine& state) {
    // An H100's, but with few multiprocessors: CUB sizes some grids by them, whatever the work.
    const std::map<cudaDeviceAttr, int> values = {
        {cudaDevAttrMultiProcessorCount, 2},
        {cudaDevAttrComputeCapabilityMajor, kArchitecture / 10},
        {cudaDevAttrComputeCapabilityMinor, kArchitecture % 10},
        {cudaDevAttrMaxGridDimX, INT32_MAX},
        {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10},
        {cudaDevAttrMemoryPoolsSupported, state.cards.at(card).kind == "no-pools" ? 0 : 1}};
    if (!values.contains(attribute)) fault("unknown device attribute {}", int{attribute});
    *value = values.at(attribute);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* handle, unsigned /*flags*/) {
  return runtime_call([&](Machine& state) {
    state.current_card("cudaStreamCreate");
    Stream* stream =
        *state.streams.insert(new Stream{this_thread.card, ++state.streams_made}).first;
    *handle = reinterpret_cast<cudaStream_t>(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return runtime_call(
      [&](Machine& state) { return state.wait(state.stream_of(handle, "cudaStreamSynchronize")); });
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return runtime_call([&](Machine& state) {
    Stream& stream = state.stream_of(handle, "cudaStreamDestroy");
    state.run_until(stream.end());  // The host does not wait for this work.
    delete state.streams.extract(&stream).value();
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned /*flags*/) {
  return runtime_call([&](Machine& state) {
    state.current_card("cudaEventCreate");
    Event* event = *state.events.insert(new Event{this_thread.card}).first;
    *handle = reinterpret_cast<cudaEvent_t>(event);
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream_handle) {
  return runtime_call([&](Machine& state) {
    Stream& stream = state.stream_of(stream_handle, "cudaEventRecord");
    event_of(state, handle, "cudaEventRecord").recorded = stream.end();
    return state.cards[stream.card].failure;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return runtime_call([&](Machine& state) {
    const Event& event = event_of(state, handle, "cudaEventSynchronize");
    return state.wait(event.card, event.recorded);
  });
}

/// It runs nothing, and "not ready" is no error for cudaGetLastError.
cudaError_t cudaEventQuery(cudaEvent_t handle) {
  bool is_pending = false;
  runtime_call([&](Machine& state) {
    const Stream::Mark& mark = event_of(state, handle, "cudaEventQuery").recorded;
    is_pending = state.stream_short_of(mark) != nullptr;
    if (!is_pending) state.host_clock.follow(mark.clock);
    return cudaSuccess;
  });
  return is_pending ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle,
                                unsigned /*flags*/) {
  return runtime_call([&](Machine& state) {
    Stream& stream = state.stream_of(stream_handle, "cudaStreamWaitEvent");
    const Stream::Mark& mark = event_of(state, handle, "cudaStreamWaitEvent").recorded;
    stream.clock.follow(mark.clock);
    state.enqueue(stream, "a wait", [mark](const Step&) { machine().run_until(mark); });
    return state.cards[stream.card].failure;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return runtime_call([&](Machine& state) {
    delete state.events.extract(&event_of(state, handle, "cudaEventDestroy")).value();
    return cudaSuccess;
  });
}

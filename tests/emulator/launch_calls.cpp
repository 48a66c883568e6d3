// The functions through which nvcc's own host code registers and launches kernels.
#include <cxxabi.h>

#include <cstring>
#include <memory>

#include "fault.hpp"
#include "grid.hpp"
#include "machine.hpp"

using namespace calsweep::emulator;

namespace {

struct Launch {
  dim3 grid, block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};
thread_local Launch next_launch;

std::string demangled(const char* name) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

const Kernel& decoded(RegisteredKernel& kernel) {
  if (!kernel.decoded) kernel.decoded = decode_kernel(kernel.code->ptx, kernel.name);
  return *kernel.decoded;
}

/// The limits that hold on every card since Turing.
void check_limits(RegisteredKernel& registered, const Launch& launch) {
  constexpr std::size_t kSharedBytes = 48 << 10, kParameterBytes = 4096, kRegisters = 64 << 10;
  const Kernel& kernel = decoded(registered);
  const auto require = [&](bool met, const char* limit) {
    if (met) return;
    fault("a launch of {} blocks of {} threads passes the limit on {}, in {}", launch.grid.x,
          launch.block.x, limit, registered.readable_name);
  };
  require(launch.grid.y * launch.grid.z * launch.block.y * launch.block.z == 1,
          "dimensions, of which the emulator has one");
  require(launch.grid.x >= 1 && launch.grid.x <= INT32_MAX, "blocks");
  require(launch.block.x >= 1 && launch.block.x <= kernel.most_threads, "threads");
  require(kernel.shared_bytes + launch.shared_bytes <= kSharedBytes, "shared memory");
  require(kernel.parameter_bytes <= kParameterBytes, "parameters");
  // Registers are given out in eights, to warps in fours.
  const auto used = registered.code->registers.find(registered.name);
  const std::size_t each =
      used == registered.code->registers.end() ? 0 : (used->second + 7) / 8 * 8;
  require(each * ((launch.block.x + 127) / 128 * 128) <= kRegisters, "registers");
}

/// A wrong card leaves out half of the bootstrap's additions, and reports nothing.
std::uint32_t blocks_run(const Card& card, const RegisteredKernel& kernel, std::uint32_t blocks) {
  const bool loses_half = card.kind == "wrong" && blocks > 1 &&
                          kernel.readable_name.find("AddTerms") != std::string::npos;
  return loses_half ? blocks / 2 : blocks;
}

cudaError_t enqueue_launch(Machine& state, const void* function, const Launch& launch,
                           void** arguments) {
  Stream& stream = state.stream_of(launch.stream, "a launch");
  RegisteredKernel& registered = state.kernels.at(function);
  check_limits(registered, launch);
  const Kernel& kernel = decoded(registered);
  std::vector<std::byte> parameters(kernel.parameter_bytes);
  for (const Parameter parameter : kernel.parameters) {
    std::memcpy(&parameters[parameter.offset], *arguments++, parameter.bytes);
  }
  ++state.counts.launches;
  ++registered.launches;
  Card& card = state.cards[stream.card];
  state.enqueue(stream, registered.readable_name, [&, launch, parameters](const Step&) mutable {
    if (card.launches_left-- == 0) card.failure = cudaErrorECCUncorrectable;
    if (card.failure != cudaSuccess) return;
    RaceCheck* const races = state.races && registered.is_own() ? &*state.races : nullptr;
    const Cost cost =
        run_grid({kernel, registered.readable_name, state.memory, stream.card, parameters,
                  std::vector<std::byte>(kernel.shared_bytes + launch.shared_bytes), races},
                 blocks_run(card, registered, launch.grid.x), launch.block.x);
    state.add_cost(registered, stream, cost);
  });
  return card.failure;
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  return reinterpret_cast<void**>(&machine().code.emplace_back(read_fat_binary(wrapper)));
}
void __cudaRegisterFatBinaryEnd(void** /*code*/) {}
void __cudaUnregisterFatBinary(void** /*code*/) {}
char __cudaInitModule(void** /*code*/) { return 1; }
/// Thrust's variables are empty tags. A kernel that reads one stops at its unknown symbol.
void __cudaRegisterVar() {}

void __cudaRegisterFunction(void** code, const char* function, char* /*entry*/, const char* name) {
  machine().kernels[function] = {reinterpret_cast<DeviceCode*>(code), name, demangled(name)};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  next_launch = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = next_launch.grid;
  *block = next_launch.block;
  *shared_bytes = next_launch.shared_bytes;
  *stream = next_launch.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return runtime_call([&](Machine& state) {
    return enqueue_launch(state, kernel, {grid, block, shared_bytes, stream}, arguments);
  });
}

}  // extern "C"

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  return __cudaLaunchKernel(kernel, config->gridDim, config->blockDim, arguments,
                            config->dynamicSmemBytes, config->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return runtime_call([&](Machine& state) {
    state.current_card("cudaFuncGetAttributes");
    *attributes = {};
    attributes->ptxVersion = state.kernels.at(function).code->ptx_architecture;
    attributes->binaryVersion = kArchitecture;
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* /*function*/,
                                                                   int /*threads*/,
                                                                   std::size_t /*shared_bytes*/,
                                                                   unsigned /*flags*/) {
  *blocks = 2;
  return cudaSuccess;
}

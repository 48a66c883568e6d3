// The CUDA runtime's errors as exceptions, and owners of what it hands out.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <string>
#include <type_traits>

#include "kernels/backend.hpp"

namespace calsweep::kernels {

inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw GpuError(std::string("failed to ") + action + ": " + cudaGetErrorString(status));
}

struct CudaDeleter {
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  void operator()(cudaMemPool_t pool) const { cudaMemPoolDestroy(pool); }
  void operator()(std::byte* pinned) const { cudaFreeHost(pinned); }
};
/// Its card must be selected when it is made and when it is destroyed.
template <class Handle>
using CudaOwner = std::unique_ptr<std::remove_pointer_t<Handle>, CudaDeleter>;

inline CudaOwner<cudaStream_t> make_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
  return CudaOwner<cudaStream_t>(stream);
}

inline CudaOwner<cudaEvent_t> make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
  return CudaOwner<cudaEvent_t>(event);
}

}  // namespace calsweep::kernels

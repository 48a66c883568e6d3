// Commits the race that its argument names. Without an argument it does the same work soundly.
#include <cuda_runtime.h>

#include <cstdio>
#include <string_view>

namespace {

constexpr unsigned kBlocks = 4, kThreads = 128, kRows = kBlocks * kThreads, kKeys = 100;

struct Results {
  unsigned long long keys, rows;
  unsigned tickets, first_thread;
  unsigned ranks[kRows];
  unsigned char marks[kRows];
};

struct ThreadRaces {
  bool two_writers, other_block_reads, reads_a_sum, overlapping_bytes;
  bool no_barrier, no_second_barrier, no_warp_barrier, plain_tag;
};

/// Each block counts its keys in a hash table that takes all of its shared memory.
__global__ void count_keys(const unsigned* keys, Results* results, ThreadRaces races) {
  constexpr unsigned kSlots = 6 << 10;
  __shared__ unsigned tags[kSlots], counts[kSlots];
  for (unsigned slot = threadIdx.x; slot < kSlots; slot += kThreads) tags[slot] = counts[slot] = 0;
  __syncthreads();
  const unsigned tag = keys[blockIdx.x * kThreads + threadIdx.x] + 1;
  unsigned slot = tag % 7;
  for (;; ++slot) {
    if (races.plain_tag && tags[slot] == tag) break;
    unsigned seen = *static_cast<volatile unsigned*>(&tags[slot]);
    if (seen == 0) seen = atomicCAS(&tags[slot], 0, tag);
    if (seen == 0 || seen == tag) break;
  }
  atomicAdd(&counts[slot], 1);
  __syncthreads();
  for (slot = threadIdx.x; slot < kSlots; slot += kThreads) {
    if (tags[slot] == 0) continue;
    if (blockIdx.x == 0) atomicAdd(&results->keys, 1);
    atomicAdd(&results->rows, counts[slot]);
  }
}

/// Each thread's number passes to a neighbouring lane, to another warp, and back.
__global__ void pass_ranks(Results* results, ThreadRaces races) {
  __shared__ unsigned near[kThreads], far[kThreads];
  const unsigned own = threadIdx.x, thread = blockIdx.x * kThreads + own;
  if (atomicAdd(&results->tickets, 1) == 0) results->first_thread = thread;
  near[own] = thread;
  if (!races.no_warp_barrier) __syncwarp();
  far[own] = near[own ^ 1];
  if (!races.no_barrier) __syncthreads();
  unsigned rank = far[own ^ 32];
  if (!races.no_second_barrier) __syncthreads();
  far[own] = rank;
  __syncthreads();
  rank = far[own ^ 33];
  if (races.other_block_reads && thread == 0) rank = results->ranks[kThreads];
  if (races.reads_a_sum && thread == 0) rank = results->tickets;
  results->ranks[races.two_writers ? own : thread] = rank;
  if (races.overlapping_bytes && thread == 0) *reinterpret_cast<unsigned*>(results->marks) = 0;
  __syncwarp(1U << own % 32);  // It orders no lane after another.
  results->marks[thread] = 1;
}

}  // namespace

int main(int argc, char** argv) {
  const auto is = [race = std::string_view(argc > 1 ? argv[1] : "")](std::string_view name) {
    return race == name;
  };
  int cards = 0;
  if (cudaGetDeviceCount(&cards) != cudaSuccess) return 77;
  cudaSetDevice(0);
  cudaStream_t kernels = nullptr, copies = nullptr;
  cudaStreamCreateWithFlags(&kernels, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&copies, cudaStreamNonBlocking);
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  const auto order = [&](cudaStream_t first, cudaStream_t second) {
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
  };
  unsigned *pinned_keys = nullptr, *keys = nullptr;
  Results *pinned_results = nullptr, *results = nullptr;
  constexpr std::size_t kKeyBytes = kRows * sizeof(unsigned);
  cudaMallocHost(&pinned_keys, kKeyBytes);
  cudaMallocHost(&pinned_results, sizeof(Results));
  for (unsigned row = 0; row < kRows; ++row) pinned_keys[row] = row % kKeys;
  const ThreadRaces races = {
      is("two_writers"), is("other_block_reads"), is("reads_a_sum"),     is("overlapping_bytes"),
      is("no_barrier"),  is("no_second_barrier"), is("no_warp_barrier"), is("plain_tag")};

  cudaMallocAsync(&keys, kKeyBytes, kernels);
  cudaMallocAsync(&results, sizeof(Results), kernels);
  cudaMemsetAsync(keys, 0, is("upload_before_allocation") ? 0 : kKeyBytes, kernels);
  cudaMemsetAsync(results, 0, sizeof(Results), kernels);
  if (!is("upload_before_allocation")) order(kernels, copies);
  cudaMemcpyAsync(keys, pinned_keys, kKeyBytes, cudaMemcpyHostToDevice, copies);
  if (!is("kernel_before_upload")) order(copies, kernels);
  count_keys<<<kBlocks, kThreads, 0, kernels>>>(keys, results, races);
  if (!is("upload_before_kernel")) cudaStreamSynchronize(kernels);
  pass_ranks<<<kBlocks, kThreads, 0, kernels>>>(results, races);
  cudaMemcpyAsync(keys, pinned_keys, kKeyBytes, cudaMemcpyHostToDevice, copies);
  order(kernels, copies);
  cudaMemcpyAsync(pinned_results, results, sizeof(Results), cudaMemcpyDeviceToHost, copies);
  if (!is("free_before_download")) order(copies, kernels);
  cudaFreeAsync(results, kernels);
  cudaStreamSynchronize(copies);
  cudaFreeAsync(keys, kernels);
  cudaStreamSynchronize(kernels);
  std::printf("%llu keys, %llu rows, ranks up to %u, first came %u\n", pinned_results->keys,
              pinned_results->rows, pinned_results->ranks[kRows - 1], pinned_results->first_thread);

  cudaFreeHost(pinned_keys);
  cudaFreeHost(pinned_results);
  cudaEventDestroy(event);
  cudaStreamDestroy(copies);
  cudaStreamDestroy(kernels);
}

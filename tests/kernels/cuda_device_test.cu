#include "kernels/cuda/cuda_device.cuh"
#include "upload_checks.hpp"

namespace calsweep::test {

struct CopyValues {
  const std::uint32_t* from;
  std::uint32_t* to;

  __device__ void operator()(std::uint32_t at) const { to[at] = from[at]; }
};

/// Its one parameter gives its tests the names that the emulator runs.
class CardUploads : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const kernels::GpuSurvey survey = kernels::survey_gpus();
    if (survey.names.empty()) GTEST_SKIP() << "No GPU: " << survey.why_none;
    device_.emplace(kernels::open_gpu(0), kernels::kLeastPinnedBytes);
  }

  std::optional<kernels::CudaDevice> device_;
};

INSTANTIATE_TEST_SUITE_P(On, CardUploads, testing::Values("cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(CardUploads, PartsLieOneAfterAnother) { expect_parts_in_order(*device_); }

TEST_P(CardUploads, AWrongOrFailingPartIsThrown) { expect_faults_to_be_thrown(*device_); }

TEST_P(CardUploads, QueuedKernelsReadWhatWasUploadedBeforeThem) {
  constexpr std::uint32_t kShards = 6, kSize = 300'000;
  DeviceValues<kernels::CudaDevice> shard, copies;
  std::uint32_t* const all = device_->room(copies, kShards * kSize);
  for (std::uint32_t first = 0; first < kShards * kSize; first += kSize) {
    const int threads = 1 + first / kSize % 3;
    const std::uint32_t* values =
        upload_rising(*device_, shard, {kSize / 2, kSize / 4, kSize / 4}, threads, first);
    device_->for_each(kSize, CopyValues{values, all + first});
  }
  expect_rising(*device_, all, kShards * kSize);
}

TEST_P(CardUploads, CopiesDoNotWaitForTheLastShardsKernels) {
  if (kernels::describe_gpu(0).find("emulated") == std::string::npos) {
    GTEST_SKIP() << "Only the emulator leaves a kernel unfinished until something waits for it.";
  }
  DeviceValues<kernels::CudaDevice> shard, copy;
  const std::uint32_t* values = upload_rising(*device_, shard, {100}, 1);
  device_->for_each(100, CopyValues{values, device_->room(copy, 100)});
  const auto kernel_ran = kernels::make_event();
  cudaEventRecord(kernel_ran.get(), device_->stream());

  // More than the pinned memory holds, so the host has to wait for copies.
  upload_rising(*device_, shard, {1'000'000}, 1, 7);
  EXPECT_EQ(cudaEventQuery(kernel_ran.get()), cudaErrorNotReady);
  expect_rising(*device_, copy.data(), 100);
  EXPECT_EQ(cudaEventQuery(kernel_ran.get()), cudaSuccess);
}

}  // namespace calsweep::test

// A fixture that runs a test on every backend there is.
#pragma once

#include <gtest/gtest.h>

#include "kernels/backend.hpp"
#include "kernels/cpu/simd.hpp"

namespace calsweep::test {

class EveryBackend : public testing::TestWithParam<std::string> {
 public:
  static auto names() { return testing::Values("cpu", "grid", "cuda"); }
  static std::string name_of(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override {
    if (GetParam() != "cuda") return;
    const kernels::GpuSurvey survey = kernels::survey_gpus();
    if (survey.names.empty()) GTEST_SKIP() << "No GPU: " << survey.why_none;
  }
  void TearDown() override { kernels::simd::use_target(0); }

  /// The CPU counts once for each instruction set. By default a card is nearly full, with room for
  /// a few tiles at a time.
  template <class Check>
  void on_each(const Check& check, std::size_t card_bytes = 80 << 20) {
    if (GetParam() == "grid") return check(*kernels::serial_grid_backend(card_bytes));
    if (GetParam() == "cuda") {
      kernels::Gpu gpu = kernels::open_gpu(0);
      gpu.memory = card_bytes;
      return check(*kernels::cuda_backend(gpu));
    }
    for (const std::int64_t target : kernels::simd::targets()) {
      kernels::simd::use_target(target);
      SCOPED_TRACE(kernels::simd::target_name());
      check(*kernels::cpu_backend());
    }
  }
};

}  // namespace calsweep::test

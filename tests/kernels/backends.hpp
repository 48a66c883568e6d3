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

  /// The CPU counts once for each instruction set.
  template <class Check>
  void on_each(const Check& check) {
    if (GetParam() == "cuda") return check(*kernels::cuda_backend(kernels::open_gpu(0), 1));
    // Room for a few tiles at a time, as on a card that is nearly full.
    if (GetParam() == "grid") return check(*kernels::serial_grid_backend(std::size_t{80} << 20));
    for (const std::int64_t target : kernels::simd::targets()) {
      kernels::simd::use_target(target);
      SCOPED_TRACE(kernels::simd::target_name());
      check(*kernels::cpu_backend(3));
    }
  }
};

}  // namespace calsweep::test

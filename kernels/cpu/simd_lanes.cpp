// Loops that the compiler vectorises, once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_lanes.cpp"
#include <hwy/foreach_target.h>
// Highway needs this order.
#include <hwy/highway.h>

#include <bit>

#include "kernels/clusters/host_devices.hpp"
#include "kernels/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace calsweep::kernels::simd::HWY_NAMESPACE {

std::int64_t this_target() { return HWY_TARGET; }

struct ListAboveInVectors {
  std::uint32_t operator()(const double* tile, double sign, double floor, double* list,
                           std::uint32_t /*lane*/) const {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<double, 8> lanes;
    std::uint32_t size = 0;
    for (const double* half = tile; half < tile + kTile; half += 64) {
      std::uint64_t above = 0;
      for (std::size_t at = 0; at < 64; at += hn::Lanes(lanes)) {
        std::uint8_t bits[8] = {};
        hn::StoreMaskBits(lanes,
                          hn::Gt(hn::Mul(hn::LoadU(lanes, half + at), hn::Set(lanes, sign)),
                                 hn::Set(lanes, floor)),
                          bits);
        above |= std::uint64_t{bits[0]} << at;
      }
      for (; above != 0; above &= above - 1)
        list[size++] = sign * half[std::countr_zero(above)] + 0;
    }
    return size;
  }
};

template <class Kernel>
HWY_FLATTEN void threads_loop(const Kernel kernel, IndexRange threads) {
  if constexpr (std::is_same_v<Kernel, FoldSeries>) {
    for (std::uint32_t at = threads.first; at < threads.end(); ++at)
      kernel.template operator()<ListAboveInVectors>(at);
  } else {
    for (std::size_t at = threads.first; at < threads.end(); ++at) kernel(at);
  }
}

void kernel_loop(VectorKernel kernel, IndexRange threads) {
  std::visit([&](const auto* own) { threads_loop(*own, threads); }, kernel);
}

}  // namespace calsweep::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::kernels::simd {

HWY_EXPORT(this_target);
HWY_EXPORT(kernel_loop);

static std::int64_t target() { return HWY_DYNAMIC_DISPATCH(this_target)(); }

std::string target_name() { return target() == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target()); }

std::vector<std::int64_t> targets() {
  use_target(0);
  return hwy::SupportedAndGeneratedTargets();
}

void use_target(std::int64_t wanted) { hwy::SetSupportedTargetsForTest(wanted); }

void run(VectorKernel kernel, IndexRange threads) {
  HWY_DYNAMIC_DISPATCH(kernel_loop)(kernel, threads);
}

}  // namespace calsweep::kernels::simd

bool calsweep::kernels::has_wide_vectors() {
  // Better instruction sets have lower numbers.
  return simd::target() <= HWY_AVX2;
}
#endif

// Four numbers that are worked on together: one vector register on the CPU, and four plain values
// on a GPU. Each lane is rounded as it would be alone, so both give the same bits.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/portable_math.hpp"

namespace calsweep::kernels {

#ifdef __CUDACC__
template <class T>
using FourLanes = T[4];
#else
template <class T>
struct VectorOf;
template <>
struct VectorOf<double> {
  using Type = double __attribute__((vector_size(32)));
};
template <>
struct VectorOf<std::uint64_t> {
  using Type = std::uint64_t __attribute__((vector_size(32)));
};
template <class T>
using FourLanes = typename VectorOf<T>::Type;
#endif

template <class T>
struct alignas(32) Four {
  FourLanes<T> lanes;

  CALSWEEP_HOST_DEVICE static Four of(T a, T b, T c, T d) {
#ifdef __CUDACC__
    return {{a, b, c, d}};
#else
    return {FourLanes<T>{a, b, c, d}};
#endif
  }
  CALSWEEP_HOST_DEVICE static Four all(T value) { return of(value, value, value, value); }
  CALSWEEP_HOST_DEVICE T operator[](std::size_t lane) const { return lanes[lane]; }

  /// The lanes in another order, in which one may come more than once.
  template <int A, int B, int C, int D>
  [[nodiscard]] CALSWEEP_HOST_DEVICE Four pick() const {
    return of(lanes[A], lanes[B], lanes[C], lanes[D]);
  }
};

using Quad = Four<double>;
using Counts = Four<std::uint64_t>;

#ifdef __CUDACC__
#define CALSWEEP_EACH_LANE(op)                                 \
  {                                                            \
    { a[0] op b[0], a[1] op b[1], a[2] op b[2], a[3] op b[3] } \
  }
#else
#define CALSWEEP_EACH_LANE(op) \
  { a.lanes op b.lanes }
#endif

/// Defines the operator for two Fours, and for one with a plain number on either side.
#define CALSWEEP_LANE_OPERATOR(op)                                                           \
  template <class T>                                                                         \
  CALSWEEP_HOST_DEVICE Four<T> operator op(const Four<T>& a, const Four<T>& b) {             \
    return CALSWEEP_EACH_LANE(op);                                                           \
  }                                                                                          \
  template <class T>                                                                         \
  CALSWEEP_HOST_DEVICE Four<T> operator op(const Four<T>& a, std::type_identity_t<T> each) { \
    return a op Four<T>::all(each);                                                          \
  }                                                                                          \
  template <class T>                                                                         \
  CALSWEEP_HOST_DEVICE Four<T> operator op(std::type_identity_t<T> each, const Four<T>& b) { \
    return Four<T>::all(each) op b;                                                          \
  }
CALSWEEP_LANE_OPERATOR(+)
CALSWEEP_LANE_OPERATOR(-)
CALSWEEP_LANE_OPERATOR(*)
CALSWEEP_LANE_OPERATOR(/)
CALSWEEP_LANE_OPERATOR(&)
CALSWEEP_LANE_OPERATOR(|)
CALSWEEP_LANE_OPERATOR(<<)
CALSWEEP_LANE_OPERATOR(>>)
#undef CALSWEEP_LANE_OPERATOR
#undef CALSWEEP_EACH_LANE

template <class T>
CALSWEEP_HOST_DEVICE void operator+=(Four<T>& sum, const Four<T>& more) {
  sum = sum + more;
}

template <class Real>
CALSWEEP_HOST_DEVICE Real square(Real value) {
  return value * value;
}

/// The same bits as another type of that size.
template <class To, class From>
CALSWEEP_HOST_DEVICE Four<To> lanes_as(const Four<From>& from) {
#ifdef __CUDACC__
  return same_bits<Four<To>>(from);
#else
  return {reinterpret_cast<FourLanes<To>>(from.lanes)};
#endif
}
CALSWEEP_HOST_DEVICE Counts bits_of(const Quad& values) { return lanes_as<std::uint64_t>(values); }
CALSWEEP_HOST_DEVICE std::uint64_t bits_of(double value) { return same_bits<std::uint64_t>(value); }

CALSWEEP_HOST_DEVICE Quad real_of(const Counts& bits) { return lanes_as<double>(bits); }
CALSWEEP_HOST_DEVICE double real_of(std::uint64_t bits) { return same_bits<double>(bits); }

CALSWEEP_HOST_DEVICE Quad four_from(const float* first) {
  return Quad::of(first[0], first[1], first[2], first[3]);
}

/// `portable_log` of each lane.
CALSWEEP_HOST_DEVICE Quad log_of(const Quad& values) {
  // A double's exponent field is its exponent plus 1023, and the low bits of 2^52 + n are n.
  constexpr std::uint64_t kExponentOfOne = std::uint64_t{1023} << 52;
  const Counts biased = (bits_of(values) + (kExponentOfOne - kBitsOfRootOfHalf)) >> 52;
  return log_near_one(real_of(bits_of(values) + kExponentOfOne - (biased << 52)),
                      real_of(biased | bits_of(0x1p52)) - (0x1p52 + 1023));
}

}  // namespace calsweep::kernels

// Instructions whose result in a lane depends only on that lane's registers.
#include <algorithm>
#include <cmath>
#include <limits>

#include "operations.hpp"
#include "warp.hpp"

namespace calsweep::emulator {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// Sets the first operand to `Function` of the others, read as its parameters' types.
template <class Function, class... Values, std::size_t... At>
void apply(const Instruction& instruction, Warp& warp, LaneMask lanes,
           std::index_sequence<At...> /*places*/) {
  U64* result = warp.operand(instruction, 0).data();
  const U64* inputs[] = {warp.operand(instruction, At + 1).data()...};
  const auto in_lane = [&](int lane) {
    result[lane] = bits_of(Function()(value_of<Values>(inputs[At][lane])...));
  };
  if (lanes != ~LaneMask{0}) return for_each_lane(lanes, in_lane);
#pragma omp simd
  for (int lane = 0; lane < kWarpSize; ++lane) in_lane(lane);
}

template <class Function, class Result, class... Values>
Operation lanewise_with(Result (Function::* /*call*/)(Values...) const) {
  return {[](const Instruction& instruction, Warp& warp, LaneMask lanes) {
    apply<Function, Values...>(instruction, warp, lanes, std::index_sequence_for<Values...>());
  }};
}

template <class Function>
Operation lanewise(Function /*function*/) {
  return lanewise_with(&Function::operator());
}

U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

template <class T>
void add_comparisons(Operations& table, const std::string& type) {
  table["setp.eq" + type] = lanewise([](T a, T b) { return a == b; });
  table["setp.ne" + type] = lanewise([](T a, T b) { return a < b || a > b; });
  table["setp.lt" + type] = lanewise([](T a, T b) { return a < b; });
  table["setp.le" + type] = lanewise([](T a, T b) { return a <= b; });
  table["setp.gt" + type] = lanewise([](T a, T b) { return a > b; });
  table["setp.ge" + type] = lanewise([](T a, T b) { return a >= b; });
}

template <class T>
void add_integer(Operations& table, const std::string& type) {
  constexpr U32 kBits = 8 * sizeof(T);
  constexpr bool kSigned = std::is_signed_v<T>;
  using Wide = std::conditional_t<kSigned, __int128, unsigned __int128>;
  add_comparisons<T>(table, type);
  table["add" + type] = lanewise([](U64 a, U64 b) { return a + b; });
  table["sub" + type] = lanewise([](U64 a, U64 b) { return a - b; });
  table["neg" + type] = lanewise([](U64 a) { return -a; });
  table["abs" + type] =
      lanewise([](T a) { return std::cmp_less(a, 0) ? -bits_of(a) : bits_of(a); });
  table["min" + type] = lanewise([](T a, T b) { return a < b ? a : b; });
  table["max" + type] = lanewise([](T a, T b) { return a < b ? b : a; });
  table["mul.lo" + type] = table["mul.wide" + type] =
      lanewise([](T a, T b) { return bits_of(a) * bits_of(b); });
  table["mad.lo" + type] = table["mad.wide" + type] =
      lanewise([](T a, T b, U64 c) { return bits_of(a) * bits_of(b) + c; });
  table["mul.hi" + type] = lanewise([](T a, T b) { return T(Wide(a) * b >> kBits); });
  table["mad.hi" + type] = lanewise([](T a, T b, U64 c) { return U64(Wide(a) * b >> kBits) + c; });
  // A GPU does not trap at a division by zero, and a compiler may divide before it tests.
  table["div" + type] = lanewise([](T a, T b) { return b == 0 ? T(-1) : T(Wide(a) / b); });
  table["rem" + type] = lanewise([](T a, T b) { return b == 0 ? T(-1) : T(Wide(a) % b); });
  table["shr" + type] = lanewise(
      [](T a, U32 by) { return !kSigned && by >= kBits ? T(0) : T(a >> std::min(by, kBits - 1)); });
}

/// With `CarryIn` it adds or subtracts the carry of the last `.cc`, which it sets if `CarryOut`.
template <class T, bool Subtracts, bool CarryIn, bool CarryOut>
void with_carry(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) {
    const __int128 first = value_of<T>(warp.operand(instruction, 1)[lane]);
    const __int128 second = value_of<T>(warp.operand(instruction, 2)[lane]);
    const U64 carry = CarryIn ? warp.registers[kCarry][lane] : 0;
    const __int128 result = Subtracts ? first - second - carry : first + second + carry;
    warp.operand(instruction, 0)[lane] = static_cast<T>(result);
    if (CarryOut) warp.registers[kCarry][lane] = result != static_cast<T>(result) ? 1 : 0;
  });
}

template <class T>
void add_bitwise(Operations& table, const std::string& width) {
  constexpr U32 kBits = 8 * sizeof(T);
  const std::string type = ".b" + width;
  table["setp.eq" + type] = table["setp.eq.u" + width];
  table["setp.ne" + type] = table["setp.ne.u" + width];
  table["shr" + type] = table["shr.u" + width];
  table["shl" + type] = lanewise([](U64 a, U32 by) { return by >= kBits ? 0 : a << by; });
  table["popc" + type] = lanewise([](T a) { return std::popcount(a); });
  table["clz" + type] = lanewise([](T a) { return std::countl_zero(a); });
  table["bfind.u" + width] = lanewise([](T a) { return static_cast<int>(std::bit_width(a)) - 1; });
  table["bfind.shiftamt.u" + width] =
      lanewise([](T a) { return a == 0 ? -1 : std::countl_zero(a); });
  table["brev" + type] = lanewise([](T a) {
    T reversed = 0;
    for (U32 bit = 0; bit < kBits; ++bit) reversed = reversed << 1 | (a >> bit & 1);
    return reversed;
  });
  table["bfe.u" + width] = lanewise([](T a, std::uint8_t first, std::uint8_t count) {
    return first >= kBits ? 0 : a >> first & low_bits(count);
  });
  table["bfe.s" + width] =
      lanewise([](std::make_signed_t<T> a, std::uint8_t first, std::uint8_t count) {
        const std::int64_t shifted = std::int64_t{a} >> std::min<U32>(first, 63);
        const U32 above = 64 - std::min<U32>(count, 64);
        return count == 0 ? 0 : static_cast<std::int64_t>(bits_of(shifted) << above) >> above;
      });
  table["bfi" + type] = lanewise([](U64 field, U64 into, std::uint8_t first, std::uint8_t count) {
    if (first >= kBits) return into;
    return (into & ~(low_bits(count) << first)) | (field & low_bits(count)) << first;
  });
  for (const std::string& integer : {".s" + width, ".u" + width}) {
    table["add.cc" + integer] = {with_carry<T, false, false, true>};
    table["addc" + integer] = {with_carry<T, false, true, false>};
    table["addc.cc" + integer] = {with_carry<T, false, true, true>};
    table["sub.cc" + integer] = {with_carry<T, true, false, true>};
    table["subc" + integer] = {with_carry<T, true, true, false>};
    table["subc.cc" + integer] = {with_carry<T, true, true, true>};
  }
}

/// Only operations that IEEE 754 fixes to the last bit.
template <class T>
void add_floating(Operations& table, const std::string& type) {
  add_comparisons<T>(table, type);
  table["setp.equ" + type] = lanewise([](T a, T b) { return !(a < b || a > b); });
  table["setp.neu" + type] = lanewise([](T a, T b) { return a != b; });
  table["setp.ltu" + type] = lanewise([](T a, T b) { return !(a >= b); });
  table["setp.leu" + type] = lanewise([](T a, T b) { return !(a > b); });
  table["setp.gtu" + type] = lanewise([](T a, T b) { return !(a <= b); });
  table["setp.geu" + type] = lanewise([](T a, T b) { return !(a < b); });
  table["setp.nan" + type] = lanewise([](T a, T b) { return std::isunordered(a, b); });
  table["setp.num" + type] = lanewise([](T a, T b) { return !std::isunordered(a, b); });
  table["add.rn" + type] = lanewise([](T a, T b) { return a + b; });
  table["sub.rn" + type] = lanewise([](T a, T b) { return a - b; });
  table["mul.rn" + type] = lanewise([](T a, T b) { return a * b; });
  table["div.rn" + type] = lanewise([](T a, T b) { return a / b; });
  table["fma.rn" + type] = lanewise([](T a, T b, T c) { return std::fma(a, b, c); });
  table["rcp.rn" + type] = lanewise([](T a) { return 1 / a; });
  table["sqrt.rn" + type] = lanewise([](T a) { return std::sqrt(a); });
  table["neg" + type] = lanewise([](T a) { return -a; });
  table["abs" + type] = lanewise([](T a) { return std::fabs(a); });
  table["copysign" + type] = lanewise([](T sign, T size) { return std::copysign(size, sign); });
  table["min" + type] = lanewise([](T a, T b) { return std::fmin(a, b); });
  table["max" + type] = lanewise([](T a, T b) { return std::fmax(a, b); });
  table["cvt.rmi" + type + type] = lanewise([](T a) { return std::floor(a); });
  table["cvt.rpi" + type + type] = lanewise([](T a) { return std::ceil(a); });
  table["cvt.rzi" + type + type] = lanewise([](T a) { return std::trunc(a); });
  table["cvt.rni" + type + type] = lanewise([](T a) { return std::nearbyint(a); });
}

template <class Integer>
Integer saturated(double whole) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(whole)) return static_cast<Integer>(U64{1} << (8 * sizeof(Integer) - 1));
  if (whole <= static_cast<double>(Limits::min())) return Limits::min();
  return whole >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Integer>(whole);
}

/// Calls `visit(T(), ".type")` for each integer type.
template <class Visit>
void for_each_integer(const Visit& visit) {
  visit(std::int8_t(), ".s8"), visit(std::int16_t(), ".s16");
  visit(std::int32_t(), ".s32"), visit(std::int64_t(), ".s64");
  visit(std::uint8_t(), ".u8"), visit(std::uint16_t(), ".u16");
  visit(U32(), ".u32"), visit(U64(), ".u64");
}

template <class To, class From>
Operation conversion() {
  return lanewise([](From a) { return static_cast<To>(a); });
}

void add_conversions(Operations& table) {
  table["cvt.rn.f32.f64"] = conversion<float, double>();
  table["cvt.f64.f32"] = conversion<double, float>();
  for_each_integer([&]<class T>(T, const std::string& type) {
    for_each_integer([&]<class From>(From, const char* from) {
      // Narrowing reads no more than the result's bits, so those conversions share their code.
      using Read = std::conditional_t<sizeof(From) >= sizeof(T), T, From>;
      table["cvt" + type + from] = conversion<T, Read>();
    });
    table["cvt.rn.f32" + type] = conversion<float, T>();
    table["cvt.rn.f64" + type] = conversion<double, T>();
    table["cvt.rzi" + type + ".f64"] =
        lanewise([](double a) { return saturated<T>(std::trunc(a)); });
    table["cvt.rzi" + type + ".f32"] =
        lanewise([](float a) { return saturated<T>(std::trunc(a)); });
    table["cvt.rni" + type + ".f64"] =
        lanewise([](double a) { return saturated<T>(std::nearbyint(a)); });
  });
}

template <int Bits, int Parts>
void split(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) {
    const U64 whole = warp.operand(instruction, Parts)[lane];
    for (int part = 0; part < Parts; ++part) {
      warp.operand(instruction, part)[lane] = whole >> (part * Bits) & low_bits(Bits);
    }
  });
}

void add_moves(Operations& table) {
  for (const std::string type : {".pred", ".b16", ".b32", ".b64", ".u16", ".u32", ".u64", ".s16",
                                 ".s32", ".s64", ".f32", ".f64"}) {
    table["mov" + type] = lanewise([](U64 a) { return a; });
    table["selp" + type] = lanewise([](U64 a, U64 b, bool first) { return first ? a : b; });
    table["and" + type] = lanewise([](U64 a, U64 b) { return a & b; });
    table["or" + type] = lanewise([](U64 a, U64 b) { return a | b; });
    table["xor" + type] = lanewise([](U64 a, U64 b) { return a ^ b; });
    table["not" + type] = lanewise([](U64 a) { return ~a; });
  }
  table["mov.b64.split2"] = {split<32, 2>};
  table["mov.b32.split2"] = {split<16, 2>};
  table["mov.b64.join2"] = lanewise([](U32 low, U64 high) { return high << 32 | low; });
  table["mov.b32.join2"] = lanewise([](std::uint16_t low, U32 high) { return high << 16 | low; });
  table["bmsk.clamp.b32"] =
      lanewise([](U32 first, U32 count) { return first >= 32 ? 0 : low_bits(count) << first; });
  table["shf.l.wrap.b32"] =
      lanewise([](U32 low, U64 high, U32 by) { return (high << 32 | low) << by % 32 >> 32; });
  table["shf.r.wrap.b32"] =
      lanewise([](U32 low, U64 high, U32 by) { return (high << 32 | low) >> by % 32; });
  table["prmt.b32"] = lanewise([](U32 low, U64 high, U32 choices) {
    U32 result = 0;
    for (U32 place = 0; place < 4; ++place, choices >>= 4) {
      const auto byte = static_cast<std::int8_t>((high << 32 | low) >> (choices & 7) * 8);
      result |= (((choices & 8) != 0 ? byte >> 7 : byte) & 0xFFU) << place * 8;
    }
    return result;
  });
}

}  // namespace

void add_arithmetic(Operations& table) {
  for_each_integer([&]<class T>(T, const char* type) {
    if constexpr (sizeof(T) > 1) add_integer<T>(table, type);
  });
  add_bitwise<std::uint16_t>(table, "16");
  add_bitwise<U32>(table, "32");
  add_bitwise<U64>(table, "64");
  add_floating<float>(table, ".f32");
  add_floating<double>(table, ".f64");
  add_conversions(table);
  add_moves(table);
}

}  // namespace calsweep::emulator

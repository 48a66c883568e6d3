// Random numbers as functions of a key and an index, so that any thread can make any row.
#pragma once

#include <cstdint>
#include <utility>

namespace calsweep::apps {

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014): a bijection that looks random.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
  return bits ^ bits >> 31;
}

inline constexpr std::uint64_t kGoldenRatio = 0x9E37'79B9'7F4A'7C15;

enum class Draw : std::uint64_t { outcome, time, market, row, count };

/// Two uniform numbers inside (0, 1).
inline std::pair<double, double> uniforms(std::uint64_t key, std::int64_t index, Draw draw) {
  const std::uint64_t counter =
      index * static_cast<std::uint64_t>(Draw::count) + static_cast<std::uint64_t>(draw);
  const std::uint64_t bits = mix_bits(key + counter * kGoldenRatio);
  const auto unit = [](std::uint32_t half) { return (half + 0.5) * 0x1p-32; };
  return {unit(bits >> 32), unit(bits)};
}

}  // namespace calsweep::apps

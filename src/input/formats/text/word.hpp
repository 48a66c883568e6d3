// Eight letters, compared at once.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace calsweep::input {

/// A result has the top bit of each byte that passes, and perhaps of some after the first.
class Word {
 public:
  explicit Word(const char* letters) { std::memcpy(&bytes_, letters, 8); }

  [[nodiscard]] std::uint64_t equal_to(unsigned char letter) const {
    return below(bytes_ ^ (kOnes * letter), 1);
  }
  [[nodiscard]] std::uint64_t at_most(unsigned char letter) const {
    return below(bytes_, letter + 1);
  }
  static std::size_t first_of(std::uint64_t result) {
    return static_cast<unsigned>(std::countr_zero(result)) / 8;
  }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;

  static std::uint64_t below(std::uint64_t bytes, unsigned bound) {
    return (bytes - kOnes * bound) & ~bytes & kOnes * 0x80;
  }

  std::uint64_t bytes_ = 0;
};

}  // namespace calsweep::input

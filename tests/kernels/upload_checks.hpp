// What upload_parts must do on any device.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "kernels/shared/parts.hpp"

namespace calsweep::test {

using Values = std::vector<std::uint32_t>;
template <class Device>
using DeviceValues = typename Device::template Array<std::uint32_t>;

/// Uploads rising numbers from `first` on, in uneven pieces from a buffer that is used again.
template <class Device>
std::uint32_t* upload_rising(Device& device, DeviceValues<Device>& array,
                             const std::vector<std::size_t>& sizes, int threads,
                             std::uint32_t first = 0) {
  return device.upload_parts(array, sizes, threads, [&](std::size_t part, const auto& put) {
    const std::size_t start = std::accumulate(sizes.begin(), sizes.begin() + part, std::size_t{0});
    Values piece;
    for (std::size_t done = 0; done < sizes[part]; done += piece.size()) {
      piece.resize(std::min(3 * done + 1, sizes[part] - done));
      std::iota(piece.begin(), piece.end(), first + start + done);
      put(piece);
    }
  });
}

template <class Device>
void expect_rising(Device& device, const std::uint32_t* values, std::size_t size,
                   std::uint32_t first = 0) {
  Values found(size), expected(size);
  device.copy_out(values, std::span(found));
  std::iota(expected.begin(), expected.end(), first);
  EXPECT_EQ(found, expected);
}

/// The largest parts are several times a thread's share of 2 MiB of pinned memory.
template <class Device>
void expect_parts_in_order(Device& device) {
  const std::vector<std::size_t> layouts[] = {
      {}, {0}, {5, 0, 400'003, 1, 0, 70'001, 300'000, 2}, std::vector<std::size_t>(100, 999)};
  DeviceValues<Device> array;
  std::uint32_t first = 0;
  for (const int threads : {1, 3, 16}) {
    for (const std::vector<std::size_t>& sizes : layouts) {
      const std::uint32_t* values = upload_rising(device, array, sizes, threads, ++first);
      EXPECT_EQ(values, array.data());
      expect_rising(device, values, std::reduce(sizes.begin(), sizes.end()), first);
    }
  }
}

template <class Device>
void expect_faults_to_be_thrown(Device& device) {
  const std::vector<std::size_t> sizes = {200'000, 200'000};
  const Values half(100'000);
  DeviceValues<Device> array;
  const auto put_halves = [&](int halves, bool fails) {
    device.upload_parts(array, sizes, 2, [&](std::size_t /*part*/, const auto& put) {
      for (int done = 0; done < halves; ++done) put(half);
      if (fails) throw std::runtime_error("the rows cannot be read");
    });
  };
  EXPECT_THROW(put_halves(1, false), std::logic_error);
  EXPECT_THROW(put_halves(3, false), std::logic_error);
  EXPECT_THROW(put_halves(2, true), std::runtime_error);
  expect_rising(device, upload_rising(device, array, sizes, 2), 400'000);
}

}  // namespace calsweep::test

// The GPU's launches on the host, one thread at a time: the plain form that the others must equal.
#include <cstring>

#include "kernels/cuda/grid_resampler.hpp"

namespace calsweep::kernels {
namespace {

/// Arrays have exactly the size asked for and start full of rubbish, so that a sanitizer or a
/// wrong result shows any thread that strays.
class SerialDevice {
 public:
  template <class T>
  class Array {
   public:
    [[nodiscard]] T* data() { return values_.data(); }

   private:
    friend SerialDevice;
    std::vector<T> values_;
  };

  explicit SerialDevice(std::size_t memory) : memory_(memory) {}
  [[nodiscard]] std::size_t memory() const { return memory_; }

  template <class T>
  static T* room(Array<T>& array, std::size_t size) {
    T rubbish;
    std::memset(static_cast<void*>(&rubbish), 0x7F, sizeof rubbish);
    array.values_ = std::vector<T>(size, rubbish);
    return array.data();
  }
  template <class T>
  static T* zero(Array<T>& array, std::size_t size) {
    array.values_ = std::vector<T>(size);
    return array.data();
  }
  template <class T>
  static T* stage(std::span<const T> values, Array<T>& array) {
    array.values_ = std::vector<T>(values.begin(), values.end());
    return array.data();
  }
  template <class T>
  static void copy_out(Array<T>& array, std::span<T> values) {
    std::copy_n(array.data(), values.size(), values.begin());
  }

  /// Backwards, since a GPU promises no order.
  template <class Kernel>
  static void launch(grid::Geometry geometry, const Kernel& kernel) {
    for (std::uint32_t block = geometry.blocks(); block-- > 0;) {
      for (std::uint32_t thread = 0; thread < grid::Geometry::kBlockThreads; ++thread) {
        geometry.run(kernel, block, thread);
      }
    }
  }

 private:
  std::size_t memory_;
};

class SerialGridBackend final : public Backend {
 public:
  explicit SerialGridBackend(std::size_t memory) : memory_(memory) {}

  [[nodiscard]] std::string name() const override { return "serial reference"; }
  [[nodiscard]] BlockShape block_shape() const override { return kGridBlockShape; }
  [[nodiscard]] std::size_t wave_bytes() const override { return memory_; }
  [[nodiscard]] std::size_t sort_keys() const override { return std::size_t{1} << 20; }
  [[nodiscard]] std::unique_ptr<Sorter> sorter() const override { return cpu_sorter(); }
  [[nodiscard]] std::unique_ptr<Resampler> resampler(std::uint64_t seed) const override {
    return std::make_unique<GridResampler<SerialDevice>>(seed, memory_);
  }

 private:
  std::size_t memory_;
};

}  // namespace

std::unique_ptr<Backend> serial_grid_backend(std::size_t memory) {
  return std::make_unique<SerialGridBackend>(memory);
}

}  // namespace calsweep::kernels

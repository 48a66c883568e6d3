// Large host memory that is reused, and goes back to the system when it is freed.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace calsweep::runtime {

/// Uninitialised room for values, aligned for any vector. Huge pages spare most page faults.
template <class T>
class HostArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  HostArray() = default;
  HostArray(HostArray&& other) noexcept { *this = std::move(other); }
  HostArray& operator=(HostArray&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~HostArray() { release(); }

  /// Makes room for `size` values. What was there is lost if it has to grow.
  T* room(std::size_t size) {
    if (size * sizeof(T) <= bytes_) return data_;
    const std::size_t wanted = size * sizeof(T) + (bytes_ > 0 ? size * sizeof(T) / 4 : 0);
    release();
    const std::size_t unit = wanted < kHugePage / 4 ? kVector : kHugePage;
    const std::size_t bytes = (wanted + unit - 1) / unit * unit;
    data_ = static_cast<T*>(unit == kVector ? std::aligned_alloc(unit, bytes) : map(bytes));
    if (data_ == nullptr) throw std::bad_alloc();
    bytes_ = bytes;
    return data_;
  }

  std::span<T> zeros(std::size_t size) {
    if (size > 0) std::memset(static_cast<void*>(room(size)), 0, size * sizeof(T));
    return {data_, size};
  }

  [[nodiscard]] T* data() const { return data_; }

 private:
  static constexpr std::size_t kVector = 128;
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  static void* map(std::size_t bytes) {
    void* mapped = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr)
    const std::size_t skipped = -reinterpret_cast<std::size_t>(mapped) % kHugePage;
    char* aligned = static_cast<char*>(mapped) + skipped;
    if (skipped > 0) munmap(mapped, skipped);
    munmap(aligned + bytes, kHugePage - skipped);
    madvise(aligned, bytes, MADV_HUGEPAGE);
    return aligned;
  }

  void release() {
    if (bytes_ >= kHugePage) {
      munmap(data_, bytes_);
    } else {
      std::free(data_);
    }
    data_ = nullptr;
    bytes_ = 0;
  }

  T* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace calsweep::runtime

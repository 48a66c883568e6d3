// An array that many host threads fill at once, each with some of its parts.
#pragma once

#include <cstddef>
#include <functional>
#include <numeric>
#include <span>

namespace calsweep::kernels {

/// Appends to the part that is being produced. The values may change as soon as it returns.
template <class T>
using PutValues = std::function<void(std::span<const T>)>;
/// Puts exactly the part's values, in order. It runs on many threads at once.
template <class T>
using ProducePart = std::function<void(std::size_t part, const PutValues<T>& put)>;

/// The parts lie one after another.
class Parts {
 public:
  /// Takes bytes that belong at `offset` in the array. `worker` names the calling thread.
  using Write = std::function<void(int worker, std::size_t offset, std::span<const std::byte>)>;

  /// Both arguments must outlive it.
  template <class T>
  Parts(std::span<const std::size_t> sizes, const ProducePart<T>& produce)
      : sizes_(sizes),
        value_bytes_(sizeof(T)),
        produce_([&produce](std::size_t part, const PutValues<std::byte>& put) {
          produce(part, [&put](std::span<const T> values) { put(std::as_bytes(values)); });
        }) {}

  [[nodiscard]] std::size_t count() const { return sizes_.size(); }
  [[nodiscard]] std::size_t values() const { return std::reduce(sizes_.begin(), sizes_.end()); }
  [[nodiscard]] std::size_t bytes() const { return values() * value_bytes_; }

  /// Produces every part, on workers that are numbered below `threads`.
  void write_all(int threads, const Write& write) const;

 private:
  std::span<const std::size_t> sizes_;
  std::size_t value_bytes_;
  ProducePart<std::byte> produce_;
};

}  // namespace calsweep::kernels

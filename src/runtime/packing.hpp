// Values as bytes, for other ranks and for checkpoints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace calsweep::runtime {

using Bytes = std::string;

/// A type that is not plain bytes lists its parts in `void members(auto& visit)`.
class Packer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  Bytes take() { return std::move(bytes_); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (requires(T list) { list.resize(0); }) {
      put(std::uint64_t{value.size()});
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        bytes_.append(reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes());
      } else {
        for (const auto& element : value) put(element);
      }
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      const_cast<T&>(value).members(*this);
    }
  }

  Bytes bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

 private:
  void copy_to(void* to, std::size_t bytes) {
    if (bytes > bytes_.size()) throw std::logic_error("packed values end too soon");
    if (bytes > 0) std::memcpy(to, bytes_.data(), bytes);
    bytes_.remove_prefix(bytes);
  }

  template <class T>
  void get(T& value) {
    if constexpr (requires { value.resize(0); }) {
      std::uint64_t size = 0;
      get(size);
      if (size > bytes_.size()) throw std::logic_error("packed values end too soon");
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        copy_to(value.data(), std::span(value).size_bytes());
      } else {
        for (auto& element : value) get(element);
      }
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      copy_to(&value, sizeof value);
    } else {
      value.members(*this);
    }
  }

  std::string_view bytes_;
};

template <class... Values>
Bytes pack(const Values&... values) {
  Packer packer;
  packer(values...);
  return packer.take();
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Unpacker unpacker(bytes);
  unpacker(value);
  return value;
}

}  // namespace calsweep::runtime

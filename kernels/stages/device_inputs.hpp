// Lists that kernels read, on any device.
#pragma once

#include "kernels/backend.hpp"

namespace calsweep::kernels {

/// Keeps copies on the device for as long as it lives.
template <class Device>
class DeviceInputs final : public Inputs {
 public:
  explicit DeviceInputs(std::shared_ptr<Device> device) : device_(std::move(device)) {}

 private:
  const void* place(std::span<const std::byte> bytes) override {
    return device_->stage(bytes, copies_.emplace_back());
  }
  void copy_out(const std::byte* from, std::span<std::byte> to) const override {
    device_->copy_out(from, to);
  }

  std::shared_ptr<Device> device_;
  std::vector<typename Device::template Array<std::byte>> copies_;
};

}  // namespace calsweep::kernels

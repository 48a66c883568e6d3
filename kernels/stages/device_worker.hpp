// The stages of a Worker, written once for any device.
//
// A Device gives: Array<T>, its memory, with data(); room(array, size) and zero(array, size), which
// return that memory; stage(span, array), a pointer there to a span's values; copy_in(to, span),
// copy_out(from, span), read(from) and
// fetch(array, size), a span on the host; for_each(count, kernel); sort(keys, size, bits) and
// a stable sort_pairs(keys, values, size, bits); with_thrust(call), which gives `call` a policy;
// PageKey, the binner's sort key; kWarpLanes; and kManyThreads.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/clusters/grid_gatherer.hpp"
#include "kernels/clusters/thread_gatherer.hpp"
#include "kernels/stages/binner.hpp"
#include "kernels/stages/device_inputs.hpp"

namespace calsweep::kernels {

template <class Device, class Gatherer = GridGatherer<Device>>
class DeviceWorker final : public Worker {
 public:
  /// Up to `kept_bytes` of rows stay on the device from batch to batch.
  DeviceWorker(std::shared_ptr<Device> device, Processor processor, std::size_t kept_bytes)
      : device_(std::move(device)),
        processor_(processor),
        loader_(*device_, kept_bytes / 3),
        gatherer_(*device_, kept_bytes - kept_bytes / 3) {}

  void start_binning(const SliceMap& slices, const CutPlan& cuts) override {
    binner_.start(slices, cuts);
  }
  Segments bin(const Shard& shard, IndexRange pages, std::span<const CountedKey> counted) override {
    return binner_.bin(shard, pages, counted);
  }

  Totals start_round(std::size_t counters) override {
    return {device_->zero(counters_.emplace(), counters)};
  }
  Processor& processor() override { return processor_; }
  ClusterTable gather(const ClusterShard& shard, const SliceMap& slices) override {
    ClusterTable table = gatherer_.gather(shard, slices);
    table.piece = shard.piece;
    table.independent = shard.independent;
    table.slices = slices;
    return table;
  }
  runtime::HostArray<std::uint64_t> end_round(std::size_t counters) override {
    runtime::HostArray<std::uint64_t> totals;
    if constexpr (std::is_base_of_v<HostMemory, Device>) {
      totals = std::move(*counters_);
    } else {
      device_->copy_out(counters_->data(), std::span(totals.room(counters), counters));
    }
    counters_.reset();
    gatherer_.release();
    return totals;
  }

 private:
  std::shared_ptr<Device> device_;
  Processor processor_;
  RowLoader<Device> loader_;
  Binner<Device> binner_{*device_, loader_};
  Gatherer gatherer_;
  std::optional<typename Device::template Array<std::uint64_t>> counters_;
};

}  // namespace calsweep::kernels

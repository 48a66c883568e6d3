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
#include "kernels/stages/binner.hpp"
#include "kernels/stages/collapser.hpp"
#include "kernels/stages/device_inputs.hpp"
#include "kernels/stages/linker.hpp"
#include "kernels/stages/pairer.hpp"

namespace calsweep::kernels {

template <class Device>
class DeviceWorker final : public Worker {
 public:
  /// Up to `kept_bytes` of rows stay on the device from pass to pass.
  DeviceWorker(std::shared_ptr<Device> device, std::size_t kept_bytes)
      : device_(std::move(device)), loader_(*device_, kept_bytes) {}

  void start_binning(const SliceMap& slices, const CutPlan& cuts) override {
    binner_.start(slices, cuts);
  }
  Segments bin(const Shard& shard, IndexRange pages, std::span<const CountedKey> counted) override {
    return binner_.bin(shard, pages, counted);
  }

  Entries collapse(const Shard& shard, const SliceMap& slices, const CellMap& cells,
                   bool timed) override {
    return collapser_.collapse(shard, slices, cells, timed);
  }
  std::vector<Entry> fetch_entries() override { return collapser_.fetch(false); }

  void clear_counters(std::size_t size) override { device_->zero(counters_, size); }
  void count(const EntryPass& pass, const Entries& entries, const CellMap& cells) override {
    std::visit(
        [&]<class Pass>(const Pass& own) {
          device_->for_each(entries.size,
                            VisitClusters<Pass>{entries, cells, own, counters_.data()});
        },
        pass);
  }
  void count_pairs(const PairPass& pass, const Shard& shard, const SliceMap& slices,
                   const CellMap& cells) override {
    if (!pairer_) pairer_.emplace(*device_, loader_);
    pairer_->count(pass, shard, slices, cells, counters_.data());
  }
  void count_rows(const RowPass& pass, const Shard& shard, const SliceMap& slices,
                  bool clustered) override {
    if (!linker_) linker_.emplace(*device_, loader_);
    linker_->count(pass, shard, slices, clustered, counters_.data());
  }
  std::span<std::uint64_t> counters(std::size_t size) override {
    linker_.reset();
    pairer_.reset();
    return device_->fetch(counters_, size);
  }

 private:
  std::shared_ptr<Device> device_;
  RowLoader<Device> loader_;
  Binner<Device> binner_{*device_, loader_};
  Collapser<Device> collapser_{*device_, loader_};
  std::optional<Pairer<Device>> pairer_;  ///< These two only during a pass: their lists are large.
  std::optional<Linker<Device>> linker_;
  typename Device::template Array<std::uint64_t> counters_;
};

}  // namespace calsweep::kernels

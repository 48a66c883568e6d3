// A step of a round as one worker runs it, whatever the worker's device.
//
// A step is a pass, or has a class `On<Device>` of its own with the shape of a Driver. Its `run`
// may return another table for later steps. To run on a GPU it needs one line in a .cu file:
//
//   template struct calsweep::kernels::OnCard<Step>;
#pragma once

#include <memory>
#include <variant>

#include "kernels/clusters/grid_driver.hpp"
#include "kernels/clusters/thread_driver.hpp"

namespace calsweep::kernels {

class CudaDevice;

/// What a worker's tasks run on.
using Processor = std::variant<OneThread, SerialGrid, CudaDevice*>;

template <class Device, class Pass>
using Driver = std::conditional_t<IsGrid<Device>, GridDriver<Device, Pass>, ThreadDriver<Pass>>;

template <class Device, class Step>
struct RunnerOf {
  using Type = Driver<Device, Step>;
};
template <class Device, class Step>
requires requires { typename Step::template On<Device>; }
struct RunnerOf<Device, Step> {
  using Type = typename Step::template On<Device>;
};

/// The table that a step makes, or void.
template <class Step>
struct MadeBy {
  using Type = void;
};
template <class Step>
requires requires { typename Step::Made; }
struct MadeBy<Step> {
  using Type = typename Step::Made;
};

/// The memory that a step takes, in bytes.
struct Footprint {
  std::uint64_t on_thread = 0;
  std::uint64_t for_listing = 0;  ///< What it makes, on any device.
  std::uint64_t sums = 0;         ///< For each listing, on a grid, and only while it runs.
};

/// A step that is no pass says so itself.
template <class Step>
Footprint footprint_of(const Step& step) {
  if constexpr (requires { step.footprint(); }) {
    return step.footprint();
  } else {
    constexpr std::uint64_t kSums = HasSums<Step> ? sizeof(SumsOf<Step>) + 5 : 0;
    return {step.parts * kSums, 0, kSums};
  }
}

template <class Table, class Made = void>
class Task {
 public:
  virtual ~Task() = default;
  virtual Made run(const Table& table, Totals totals) = 0;
};

template <class Step>
using TaskOf = Task<typename Step::Table, typename MadeBy<Step>::Type>;

template <class Device, class Step>
class DeviceTask final : public TaskOf<Step> {
  using Made = typename MadeBy<Step>::Type;

 public:
  DeviceTask(Device& device, const Step& step) : step_(step), runner_(device) {}

  Made run(const typename Step::Table& table, Totals totals) override {
    return static_cast<Made>(runner_.run(step_, table, totals));
  }

 private:
  Step step_;
  typename RunnerOf<Device, Step>::Type runner_;
};

/// kernels/cuda/on_card.cuh defines it.
template <class Step>
struct OnCard {
  static std::unique_ptr<TaskOf<Step>> task(CudaDevice& device, const Step& step);
};

/// The processor must outlive it.
template <class Step>
std::unique_ptr<TaskOf<Step>> make_task(Processor& processor, const Step& step) {
#ifdef CALSWEEP_HAS_CUDA
  if (auto* card = std::get_if<CudaDevice*>(&processor)) return OnCard<Step>::task(**card, step);
#endif
  if (auto* grid = std::get_if<SerialGrid>(&processor))
    return std::make_unique<DeviceTask<SerialGrid, Step>>(*grid, step);
  return std::make_unique<DeviceTask<OneThread, Step>>(std::get<OneThread>(processor), step);
}

}  // namespace calsweep::kernels

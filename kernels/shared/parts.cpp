#include "kernels/shared/parts.hpp"

#include <vector>

#include "core/contract.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::kernels {

void Parts::write_all(int threads, const Write& write) const {
  std::vector<std::size_t> starts = {0};
  for (const std::size_t size : sizes_) starts.push_back(starts.back() + size * value_bytes_);
  runtime::parallel_for(count(), threads, [&](std::size_t part, int worker) {
    std::size_t offset = starts[part];
    produce_(part, [&](std::span<const std::byte> more) {
      expect(more.size() <= starts[part + 1] - offset, "a part's values fit in its size");
      if (!more.empty()) write(worker, offset, more);
      offset += more.size();
    });
    expect(offset == starts[part + 1], "a part is filled");
  });
}

}  // namespace calsweep::kernels

#include "engine/store/weight_bounds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "input/source/limits.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

/// Folds the rows into a list for each thread, and then the lists of all threads and ranks into
/// one.
template <class Value>
std::vector<Value> fold_rows(const RowStore& store, std::size_t size, const Host& host,
                             const auto& add_row, const auto& join) {
  const auto joined = [&](const std::vector<std::vector<Value>>& lists) {
    std::vector<Value> all(size);
    for (const std::vector<Value>& list : lists)
      std::ranges::transform(all, list, all.begin(), join);
    return all;
  };
  // The padding keeps the threads' lists out of each other's cache lines.
  std::vector<std::vector<Value>> lists(host.budget.threads, std::vector<Value>(size + 16));
  const RowFormat format = store.format();
  runtime::parallel_for(kBuckets, host.budget.threads, [&](std::size_t bucket, int worker) {
    store.read(bucket, {}, [&](RowStore::Words words) {
      for (std::size_t at = 0; at < words.size(); at += format.words())
        add_row(format.read(&words[at]), lists[worker]);
    });
  });
  return joined(host.team.gather_values(joined(lists)));
}

struct WeightRange {
  double least = input::kGreatestWeight;  ///< Of those above 0.
  double greatest = 0;
};

WeightRange both(WeightRange one, WeightRange other) {
  return {std::min(one.least, other.least), std::max(one.greatest, other.greatest)};
}

}  // namespace

WeightBounds::WeightBounds(const RowStore& store, std::size_t atoms, const Host& host) {
  const std::vector<WeightRange> ranges = fold_rows<WeightRange>(
      store, atoms, host,
      [](const Row& row, std::vector<WeightRange>& own) {
        if (row.weight > 0) own[row.atom] = both(own[row.atom], {row.weight, row.weight});
      },
      both);
  least_ = std::ranges::min(ranges, {}, &WeightRange::least).least;
  std::vector<double> units_in_one;
  for (const WeightRange range : ranges) {
    exponents_.push_back(std::ilogb(std::max(1.0, range.greatest / least_)));
    units_in_one.push_back(std::ldexp(1, kUnitBits - exponents_.back()));
  }
  units_ = fold_rows<std::uint64_t>(
      store, atoms, host,
      [&](const Row& row, std::vector<std::uint64_t>& own) {
        own[row.atom] +=
            static_cast<std::int64_t>(row.weight / least_ * units_in_one[row.atom]) + 1;
      },
      std::plus());
}

kernels::MassScale WeightBounds::scale_of(std::span<const AtomId> atoms,
                                          std::uint64_t forecasts) const {
  int exponent = 0;
  for (const AtomId atom : atoms) exponent = std::max(exponent, exponents_[atom]);
  std::uint64_t units = 0;
  for (const AtomId atom : atoms)
    units += (units_[atom] >> std::min(63, exponent - exponents_[atom])) + 1;
  const auto bits_of = [](std::uint64_t count) { return static_cast<int>(std::bit_width(count)); };
  return {least_, std::ldexp(1, kernels::kMassBits - bits_of(units) + kUnitBits - exponent),
          std::ldexp(1, bits_of(forecasts / 2) - kernels::kMassBits)};
}

}  // namespace calsweep::engine

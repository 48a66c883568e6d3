// Finds the shocks that each slice's clusters share. docs/methods.md has the formulas.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analyses/verdict/variances.hpp"
#include "engine/bootstrap/resample.hpp"
#include "slicing/calendar.hpp"

namespace calsweep::analyses {

/// A slice's ResidualsInCell, in its weights.
struct FeatureCells {
  using ByCell = std::array<double, kTimeCells + 1>;

  std::array<ByCell, kFeatures> sums;
  ByCell shares;
  ByCell wait_squares;  ///< Times the shares.
  double part = 1;      ///< Of the slice's shares, since cells can be left out.

  /// The cells from `first` to before `end`, counted from the first that has a time.
  void leave_out(std::size_t first, std::size_t end);
};

/// It lasts for the run, since slices borrow from earlier ones.
class RunShocks {
 public:
  RunShocks(const engine::StoredRows& rows, const Plan& plan);

  /// Sets the times and the shocks of a slice of all periods. The whole archive must come first,
  /// and after it many threads may call at once.
  void find(const engine::ResampledSlice& slice, FeatureCells sums, Variances& variances);
  /// A period gets those of its slice's other periods.
  void lend(std::size_t period, Variances& variances) const;

  const TimeCells cells;

 private:
  struct Loan {
    Shock shift, slope;
    double mean_wait = kNoValue;
  };

  void find_for_periods(const engine::ResampledSlice& slice, const FeatureCells& sums,
                        const Variances& variances);

  const slicing::SliceCatalog& catalog_;
  std::optional<slicing::TimeUnit> period_;
  std::vector<std::vector<std::uint32_t>> periods_of_slice_;
  std::vector<Loan> loans_;  ///< By slice. The first is the whole archive's own.
  bool whole_has_clear_shocks_ = false;
};

}  // namespace calsweep::analyses

// What is kept of a slice's replicates, for the analyses to read.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/bootstrap/evidence.hpp"
#include "engine/bootstrap/layout.hpp"
#include "kernels/shared/fold.hpp"

namespace calsweep::engine {

/// With `lost` degrees of freedom.
double variance_of(const kernels::Moments& moments, int lost = 1);

/// One figure over the replicates that have it.
class Series {
 public:
  Series(const kernels::SeriesFold& fold, const kernels::SeriesSums& sums, const double* values,
         std::uint32_t tail_size)
      : fold_(fold), sums_(sums), values_(values + fold.first_value), tail_size_(tail_size) {}

  [[nodiscard]] double count() const { return sums_.all.moments.count; }
  [[nodiscard]] double mean() const { return fold_.centre + sums_.all.moments.sum / count(); }
  [[nodiscard]] double variance(int lost = 1) const { return variance_of(sums_.all.moments, lost); }
  /// The share that reach the sample's figure, which counts as one of them.
  [[nodiscard]] double p_value() const { return (1 + sums_.all.reached) / (1 + count()); }
  /// The values that `share` of them pass, interpolated as NumPy does.
  [[nodiscard]] double low(double share) const { return 0 - quantile(1, share); }
  [[nodiscard]] double high(double share) const { return quantile(0, share); }
  /// Its first values, with NaN where a replicate has none.
  [[nodiscard]] std::span<const double> kept() const { return {values_, fold_.kept}; }

 private:
  [[nodiscard]] double quantile(std::uint32_t tail, double share) const;

  const kernels::SeriesFold& fold_;
  const kernels::SeriesSums& sums_;
  const double* values_;
  std::uint32_t tail_size_;
};

/// A view of the resampler's memory, valid until its next batch. Without replicates it is empty.
class Replicates {
 public:
  Replicates() = default;
  Replicates(const SliceLayout& layout, kernels::Folded folded)
      : layout_(&layout), folded_(folded) {}

  /// Those that have any rows.
  [[nodiscard]] double used() const { return layout_ ? score(kernels::kBrierSeries).count() : 0; }
  /// A score's deviations from the sample's.
  [[nodiscard]] Series score(kernels::ScoreSeries figure) const { return series(figure); }
  /// Of a binning that has intervals.
  [[nodiscard]] Series rule(std::size_t binning, kernels::RuleSeries figure) const;
  [[nodiscard]] Series primary_span(std::uint32_t span, kernels::SpanSeries figure) const {
    return series(layout_->plan.panels[0].series_of_span(span) + figure);
  }
  /// Of a primary span, in a replicate that is kept. With weights the count is in coarse masses.
  [[nodiscard]] double count(std::uint32_t span, std::size_t replicate) const;
  [[nodiscard]] double mean_probability(std::uint32_t span, std::size_t replicate) const;
  [[nodiscard]] double rate_variance(std::uint32_t span) const {
    return variance_of(folded_.spans[span]);
  }
  /// The standard deviation that was added to the span's residual.
  [[nodiscard]] double noise(std::uint32_t span) const { return folded_.noise[span]; }
  /// The sums in the first replicates, [replicate][bin], of the primary or the common rule, times
  /// `unit`.
  [[nodiscard]] std::vector<BinSums> evidence(const Binning& binning, double unit) const;

 private:
  [[nodiscard]] Series series(std::size_t index) const {
    return {layout_->plan.folds[index], folded_.series[index], folded_.values.data(),
            layout_->plan.tail_size};
  }

  const SliceLayout* layout_ = nullptr;
  kernels::Folded folded_;
};

}  // namespace calsweep::engine

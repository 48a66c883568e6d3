// The GPU's side of the bootstrap: what is copied, and what is launched.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "kernels/cuda/grid_fold.hpp"
#include "kernels/cuda/grid_terms.hpp"
#include "kernels/stages/device_inputs.hpp"

namespace calsweep::kernels {

template <class Device>
class GridResampler final : public Resampler {
 public:
  GridResampler(std::shared_ptr<Device> device, CardShares shares, std::uint64_t seed,
                const runtime::Budget& budget, std::filesystem::path spill_folder)
      : device_(std::move(device)),
        shares_(shares),
        seed_(seed),
        budget_(budget),
        spill_folder_(std::move(spill_folder)) {}

  void start_entries(const TotalSums& sums) override {
    spilled_before_ = spilled_bytes();
    terms_.emplace(*device_, shares_, sums, spill_folder_);
  }
  void add_entries(const Entries& entries, int /*worker*/) override { terms_->add(entries); }
  void finish_entries() override {}
  [[nodiscard]] std::uint64_t spilled_bytes() const override {
    return spilled_before_ + (terms_ ? terms_->spilled_bytes() : 0);
  }

  std::uint32_t start(const SweepPlan& plan, std::uint32_t ranks) override {
    plan_ = &plan;
    ranks_ = ranks;
    tile_size_ = std::size_t{plan.totals} * kTile;
    list_sections();
    list_series();
    const std::uint32_t tiles = fit_wave();
    Inputs& inputs = inputs_.emplace(device_);
    view_ = plan.view([&](const auto& list) { return inputs(list); });
    strata_ = inputs(plan.strata);
    placed_sections_ = inputs(sections_);
    placed_primary_spans_ = inputs(primary_spans_);
    for (Listed* listed : {&kept_, &summed_, &tails_}) {
      listed->placed = {inputs(listed->numbers),
                        static_cast<std::uint32_t>(listed->numbers.size())};
    }
    device_->zero(span_sums_, plan.spans.size());
    device_->zero(noise_, plan.spans.size());
    device_->zero(series_sums_, plan.folds.size());
    device_->zero(values_, plan.values);
    return tiles;
  }

  void make_totals(Wave wave, const Progress& progress) override {
    wave_ = wave;
    const std::size_t size = wave.tiles * tile_size_;
    if (terms_) return terms_->add_to(device_->zero(totals_, size), wave, seed_, progress);
    device_->for_each(size, grid::DrawRows{seed_, strata_, plan_->totals, wave.first_tile,
                                           device_->room(totals_, size)});
  }

  std::span<const std::int64_t> fetch_totals() override {
    return device_->fetch(totals_, wave_.tiles * tile_size_);
  }
  void load_totals(Wave wave, std::span<const std::int64_t> totals) override {
    wave_ = wave;
    device_->copy_in(device_->room(totals_, totals.size()), totals);
  }

  void sweep(SweepPass pass, std::uint32_t tiles, Wave whole) override {
    Device& device = *device_;
    whole_ = whole;
    if (terms_) terms_->add_sums(totals_.data(), tiles);
    const std::size_t lanes = std::size_t{tiles} * kTile;
    const std::size_t place = wave_.first_tile - whole.first_tile;
    // Ranks download whole arrays, parts of which no kernel here writes.
    const auto swept = [&](auto& array, std::size_t tile_values) {
      const std::size_t size = whole.tiles * tile_values;
      return (ranks_ > 1 ? device.zero(array, size) : device.room(array, size)) +
             place * tile_values;
    };
    TileMoments* moments = swept(moments_, view_.span_count);
    const grid::WaveArrays wave = {
        view_,
        wave_.first_tile,
        tile_size_,
        totals_.data(),
        device.room(changes_, lanes * view_.cut_count),
        device.room(primary_, std::size_t{tiles} * view_.primary_cut_count),
        device.room(sizes_, std::size_t{tiles} * view_.panel_count),
        swept(series_, std::size_t{view_.series_count} * kTile)};
    if (plan_->has_small_counts()) {
      measure_spans<std::int32_t>(wave, pass, tiles, moments);
    } else {
      measure_spans<double>(wave, pass, tiles, moments);
    }
    if (pass == SweepPass::pilot) return;
    float* draws = device.room(draws_, lanes * view_.most_bins);
    const auto primary = static_cast<std::uint32_t>(primary_spans_.size());
    device.for_each(lanes * view_.most_bins,
                    grid::DrawNoise{seed_, view_.most_bins, wave_.first_tile, draws});
    device.for_each(lanes * view_.rule_count, grid::SweepRules{wave, draws, noise_.data()});
    device.for_each(lanes * primary, grid::SweepPrimarySpans{wave, placed_primary_spans_, primary});
  }

  void share_swept(const std::function<void(std::span<std::byte>)>& fill) override {
    const auto share = [&](auto& array, std::size_t tile_values) {
      const auto values = device_->fetch(array, whole_.tiles * tile_values);
      fill(std::as_writable_bytes(values));
      send_back(values, array);
    };
    share(moments_, view_.span_count);
    share(series_, std::size_t{view_.series_count} * kTile);
  }

  void fold(SweepPass pass, Wave wave) override {
    device_->for_each(view_.span_count, FoldSpans{view_, pass, wave, moments_.data(),
                                                  span_sums_.data(), noise_.data()});
    if (pass == SweepPass::pilot) return;
    const FoldSeries fold = {view_, wave, series_.data(), series_sums_.data(), values_.data()};
    const std::size_t keeping =
        std::clamp(kept_tiles_, wave.first_tile, wave.first_tile + wave.tiles) - wave.first_tile;
    device_->for_each(keeping * kept_.placed.size * kTile, grid::KeepValues{fold, kept_.placed});
    const std::size_t summed = std::size_t{wave.tiles} * summed_.placed.size;
    TileSums* sums = device_->room(tile_sums_, summed);
    device_->for_each(summed, grid::SumTiles{fold, summed_.placed, sums});
    device_->for_each(summed_.placed.size, grid::AddTileSums{fold, summed_.placed, sums});
    device_->for_each(std::size_t{tails_.placed.size} * Device::kWarpLanes,
                      grid::FoldTails{fold, tails_.placed.numbers});
  }

  Folded fetch_folded() override {
    return folded_ = {device_->fetch(span_sums_, view_.span_count),
                      device_->fetch(noise_, view_.span_count),
                      device_->fetch(series_sums_, view_.series_count),
                      device_->fetch(values_, plan_->values)};
  }
  void load_folded() override {
    send_back(folded_.spans, span_sums_);
    send_back(folded_.noise, noise_);
    send_back(folded_.series, series_sums_);
    send_back(folded_.values, values_);
  }

 private:
  template <class T>
  using Array = typename Device::template Array<T>;

  struct Listed {
    std::vector<std::uint32_t> numbers;
    grid::SeriesList placed = {};
  };

  template <class T>
  void send_back(std::span<T> fetched, Array<T>& array) {
    if (fetched.data() != array.data()) device_->copy_in(array.data(), std::span<const T>(fetched));
  }

  template <class Count>
  void measure_spans(const grid::WaveArrays& wave, SweepPass pass, std::size_t tiles,
                     TileMoments* moments) {
    Device& device = *device_;
    const auto sections = static_cast<std::uint32_t>(sections_.size());
    const std::size_t threads = tiles * kTile * sections;
    grid::ReplicateSums* sums = device.room(section_sums_, threads);
    // One array serves both kinds of count, so that a batch of the other kind takes no more room.
    constexpr std::size_t kWordsInCount = std::is_same_v<Count, std::int32_t> ? 1 : 2;
    auto* counts = reinterpret_cast<OutcomeCounts<Count>*>(
        device.room(counts_, tiles * view_.cut_count * kWordsInCount));
    device.for_each(threads, grid::SumSections{wave, placed_sections_, sections, sums});
    device.for_each(threads,
                    grid::ScanSections<Count>{wave, placed_sections_, sections, sums, counts});
    device.for_each(tiles * view_.span_count * Device::kWarpLanes,
                    grid::MeasureSpans<Count>{wave, pass, counts, moments});
  }

  void list_sections() {
    sections_.clear();
    primary_spans_.clear();
    for (std::uint32_t number = 0; number < plan_->panels.size(); ++number) {
      const Panel& panel = plan_->panels[number];
      // Even a panel with no addends has a first prefix, and scores.
      const IndexRange all = {static_cast<std::uint32_t>(sections_.size()),
                              panel.addends.size / grid::Section::kAddends + 1};
      for (std::uint32_t at = panel.addends.first, cut = 0; sections_.size() < all.end();) {
        const IndexRange addends = {at,
                                    std::min(grid::Section::kAddends, panel.addends.end() - at)};
        sections_.push_back({number, cut, addends, all});
        for (; at < addends.end(); ++at) cut += plan_->addends[at].ends_at_cut;
      }
      for (std::uint32_t span = 0; span < panel.primary_spans; ++span) {
        primary_spans_.push_back(panel.spans.first + span);
      }
    }
  }

  void list_series() {
    kept_ = summed_ = tails_ = {};
    kept_tiles_ = 0;
    for (std::uint32_t series = 0; series < plan_->folds.size(); ++series) {
      const SeriesFold& fold = plan_->folds[series];
      if (fold.kept > 0) kept_.numbers.push_back(series);
      kept_tiles_ = std::max(kept_tiles_, (fold.kept + kTile - 1) / kTile);
      if (fold.summed != 0) summed_.numbers.push_back(series);
      for (std::uint32_t side = 0; side < fold.tails; ++side) {
        tails_.numbers.push_back(2 * series + side);
      }
    }
  }

  [[nodiscard]] std::uint32_t fit_wave() const {
    const SweepPlan& plan = *plan_;
    const std::size_t exchanged =
        (2 * std::size_t{plan.totals} + plan.folds.size()) * kTile * sizeof(double) +
        plan.spans.size() * sizeof(TileMoments);
    const std::size_t cut_bytes =
        kTile *
        (sizeof(float) + 2 * (plan.has_small_counts() ? sizeof(std::int32_t) : sizeof(double)));
    const std::size_t tile_bytes =
        (std::size_t{plan.totals} + plan.most_bins + plan.folds.size()) * kTile * sizeof(double) +
        sections_.size() * kTile * sizeof(grid::ReplicateSums) +
        summed_.numbers.size() * sizeof(TileSums) + plan.cuts.size() * cut_bytes +
        plan.primary_cuts * sizeof(PrimarySums) + plan.panels.size() * sizeof(ReplicateSizes) +
        plan.spans.size() * sizeof(TileMoments) + sizeof(double);
    const std::size_t folded_bytes = plan.values * sizeof(double);
    if (folded_bytes + ranks_ * tile_bytes > shares_.wave) {
      throw GpuError("has room for " + std::to_string(shares_.wave >> 20) +
                     " MiB of a sweep that needs " +
                     std::to_string(((folded_bytes + ranks_ * tile_bytes) >> 20) + 1) +
                     ". Use fewer rules or bins");
    }
    // A kernel's threads are numbered in 31 bits.
    const std::size_t most_threads =
        std::max(tile_bytes / sizeof(double), plan.spans.size() * Device::kWarpLanes);
    std::size_t tiles =
        std::min((shares_.wave - folded_bytes) / tile_bytes, (std::size_t{1} << 31) / most_threads);
    if (ranks_ > 1) {
      budget_.require_wave(ranks_ * exchanged, "A sweep of so many bins");
      tiles = std::min(tiles, budget_.wave / exchanged);
    }
    return static_cast<std::uint32_t>(tiles);
  }

  std::shared_ptr<Device> device_;
  CardShares shares_;
  std::uint64_t seed_;
  runtime::Budget budget_;
  std::filesystem::path spill_folder_;
  std::uint64_t spilled_before_ = 0;
  std::optional<GridTerms<Device>> terms_;

  const SweepPlan* plan_ = nullptr;
  std::uint32_t ranks_ = 1;
  std::size_t tile_size_ = 0;
  std::vector<grid::Section> sections_;
  std::vector<std::uint32_t> primary_spans_;
  Listed kept_, summed_, tails_;
  std::uint32_t kept_tiles_ = 0;  ///< No series keeps values of later tiles.
  std::optional<DeviceInputs<Device>> inputs_;
  SweepView view_ = {};
  const Stratum* strata_ = nullptr;
  const grid::Section* placed_sections_ = nullptr;
  const std::uint32_t* placed_primary_spans_ = nullptr;

  Wave wave_, whole_;
  Folded folded_;
  Array<std::int64_t> totals_;
  Array<grid::ReplicateSums> section_sums_;
  Array<OutcomeCounts<std::int32_t>> counts_;
  Array<PrimarySums> primary_;
  Array<ReplicateSizes> sizes_;
  Array<float> changes_, draws_, noise_;
  Array<double> series_, values_;
  Array<TileMoments> moments_;
  Array<Moments> span_sums_;
  Array<TileSums> tile_sums_;
  Array<SeriesSums> series_sums_;
};

}  // namespace calsweep::kernels

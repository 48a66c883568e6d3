#include "engine/binning/slice_bins.hpp"

#include <algorithm>
#include <unordered_map>

namespace calsweep::engine {

std::vector<const Rule*> RuleSet::all() const {
  std::vector<const Rule*> rules = {&common, &cumulative, &histogram};
  for (const Rule& rule : reported) rules.push_back(&rule);
  return rules;
}

std::size_t RuleSet::most_bins(std::size_t segments) const {
  std::size_t bins = 0;
  for (const Rule* rule : all()) bins += rule->most_bins(segments);
  return bins;
}

SliceBins bin_slice(const RuleSet& rules, const Profile& profile, bool clustered) {
  SliceBins slice;
  slice.profile = &profile;
  slice.reported = rules.reported.size();
  slice.sweep_apart = !clustered && !profile.discrete();
  for (const Rule& rule : rules.reported) slice.binnings.push_back(apply_rule(rule, profile));
  slice.binnings.push_back(apply_rule(rules.common, profile));
  if (clustered) slice.binnings.push_back(apply_rule(rules.cumulative, profile));

  std::unordered_map<std::uint64_t, std::uint32_t> known;
  const auto number_spans = [&](Binning& binning) {
    for (Bin& bin : binning.bins) {
      if (bin.empty()) continue;
      const auto [entry, is_new] =
          known.try_emplace(std::uint64_t{bin.from} << 32 | bin.to, slice.spans.size());
      if (is_new) slice.spans.push_back({bin.from, bin.to});
      bin.span = entry->second;
    }
  };
  number_spans(slice.binnings[0]);
  number_spans(slice.binnings[slice.reported]);
  slice.primary_spans = static_cast<std::uint32_t>(slice.spans.size());
  if (slice.sweep_apart) known.clear();
  for (std::size_t rule = 1; rule < slice.reported; ++rule) number_spans(slice.binnings[rule]);
  slice.reported_spans = static_cast<std::uint32_t>(slice.spans.size());
  if (clustered) number_spans(slice.binnings.back());
  return slice;
}

}  // namespace calsweep::engine

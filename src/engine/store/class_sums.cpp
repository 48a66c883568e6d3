#include "engine/store/class_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/scrambled.hpp"
#include "input/reshape/list_math.hpp"

namespace calsweep::engine {
namespace {

/// A term has so many bits after the point, up to 13 before it, and a weight 8 more. That leaves 36
/// for the rows.
constexpr int kFractionBits = 69, kExponentsInPart = 8;
/// As in scikit-learn, a true class that was given less counts as given this.
constexpr double kLeastChance = std::numeric_limits<double>::epsilon();

}  // namespace

const std::array<double, TemperatureNodes::kCount>& TemperatureNodes::places() {
  static const std::array<double, kCount> all = [] {
    std::array<double, kCount> made = {};
    for (std::size_t at = 0; at < kCount; ++at)
      made[at] = kReach * portable_cos_pi(static_cast<double>(at) / (kCount - 1));
    return made;
  }();
  return all;
}

std::span<Int128> ClassSums::sums_for(AtomId atom, std::int32_t exponent) {
  const auto [place, is_new] = places_.try_emplace({atom, exponent}, parts_.size());
  if (is_new) parts_.push_back({atom, exponent, std::vector<Int128>(groups() * terms())});
  return parts_[place->second].sums;
}

void ClassSums::score(const input::Distribution& distribution) {
  const double one = distribution.one, stated = distribution.values[distribution.truth];
  const double chance = stated > 0 ? stated / one : 0;
  scores_ = {1, distribution.squares / (one * one) - 2 * chance + 1,
             -portable_log(std::max(chance, kLeastChance))};
  if (!with_temperatures_) return;
  // No temperature mends a chance of 0.
  if (chance == 0) return scores_.resize(terms(), scores_.back());
  logits_.resize(distribution.values.size());
  powers_.resize(logits_.size());
  input::logarithms(distribution.values, logits_);
  const double top = logits_[distribution.top];
  for (const double place : TemperatureNodes::places()) {
    const double factor = portable_exp(place);
    scores_.push_back(portable_log(input::exponentials(logits_, factor, top, powers_)) +
                      factor * (top - logits_[distribution.truth]));
  }
}

void ClassSums::add(const input::RowChunk& chunk, std::span<const AtomId> atoms) {
  const input::ClassRows& classes = *chunk.classes;
  const auto facts_of = [&](std::size_t row) {
    return std::tuple(classes.sources[row], is_resolved(chunk.keys[row]),
                      atoms.empty() ? 0 : atoms[row],
                      chunk.weights.empty() ? 1 : chunk.weights[row],
                      chunk.clusters.empty() ? 0 : chunk.clusters[row]);
  };
  std::size_t scored = SIZE_MAX;
  for (std::size_t row = 0, end = 1; row < chunk.keys.size(); row = end++) {
    const auto facts = facts_of(row);
    while (end < chunk.keys.size() && facts_of(end) == facts) ++end;
    const auto [source, resolved, atom, weight, cluster] = facts;
    const input::Distribution& own = classes.distributions[source];
    if (!resolved || !own.is_possible || weight == 0) continue;
    if (std::exchange(scored, source) != source) score(own);
    // With no clusters, equal forecasts are dealt alike.
    const std::uint64_t dealt =
        chunk.clusters.empty() ? same_bits<std::uint64_t>(own.squares) : cluster;
    const int exponent = std::ilogb(weight) & -kExponentsInPart;
    Int128* sum = &sums_for(atom, exponent)[scrambled(dealt) % groups() * terms()];
    const double unit = std::ldexp(weight, kFractionBits - exponent) /
                        static_cast<double>(classes.has_each_class ? own.given : 1);
    for (const double term : scores_) *sum++ += static_cast<Int128>(term * unit) * (end - row);
  }
}

void ClassSums::add(const ClassSums& other, std::span<const AtomId> new_atoms) {
  for (const Part& part : other.parts_) {
    const std::span<Int128> own =
        sums_for(new_atoms.empty() ? part.atom : new_atoms[part.atom], part.exponent);
    std::ranges::transform(own, part.sums, own.begin(), std::plus());
  }
}

std::uint64_t ClassSums::bytes() const {
  constexpr std::uint64_t kBytesBesideSums = 128;
  return parts_.size() * (groups() * terms() * sizeof(Int128) + kBytesBesideSums);
}

std::vector<ClassTotals> ClassSums::of(std::span<const AtomId> atoms) const {
  std::map<std::int32_t, std::vector<Int128>> by_exponent;
  for (const AtomId atom : atoms) {
    for (auto place = places_.lower_bound({atom, INT32_MIN});
         place != places_.end() && place->first.first == atom; ++place) {
      const Part& part = parts_[place->second];
      std::vector<Int128>& sums = by_exponent[part.exponent];
      sums.resize(part.sums.size());
      std::ranges::transform(sums, part.sums, sums.begin(), std::plus());
    }
  }
  std::vector<ClassTotals> totals(groups());
  for (const auto& [exponent, sums] : by_exponent) {
    const double unit = std::ldexp(1, exponent - kFractionBits);
    auto next = sums.begin();
    for (ClassTotals& group : totals) {
      for (double* total : {&group.weight, &group.brier, &group.log_loss})
        *total += static_cast<double>(*next++) * unit;
      for (double& total : std::span(group.tempered).first(terms() - 3))
        total += static_cast<double>(*next++) * unit;
    }
  }
  return totals;
}

}  // namespace calsweep::engine

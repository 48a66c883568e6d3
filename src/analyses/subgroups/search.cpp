#include "analyses/subgroups/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "analyses/verdict/verdict.hpp"
#include "engine/entries/row_passes.hpp"
#include "slicing/group_name.hpp"

namespace calsweep::analyses {
namespace {

using kernels::SubgroupCounts;

static_assert(slicing::kMaxSearchColumns == kernels::kMostSearchColumns);

struct Subgroups {
  std::vector<kernels::Family> families;
  std::vector<std::string> names;

  explicit Subgroups(const slicing::SearchedValues& values) {
    for (std::uint32_t second = 0; second < values.columns.size(); ++second) {
      for (std::uint32_t first = 0; first <= second; ++first) {
        const auto second_values = static_cast<std::uint32_t>(values.labels[second].size());
        families.push_back({static_cast<std::uint32_t>(names.size()), first * values.bits,
                            second * values.bits, first < second ? second_values : 0,
                            1U << first | 1U << second});
        add_names(values, first, second);
      }
    }
  }

  void add_names(const slicing::SearchedValues& values, std::size_t first, std::size_t second) {
    for (const std::string& one : values.labels[first]) {
      const std::string name = slicing::group_name({&values.columns[first], 1}, {&one, 1});
      if (first == second) names.push_back(name);
      for (std::size_t at = 0; first < second && at < values.labels[second].size(); ++at) {
        names.push_back(
            name + ';' +
            slicing::group_name({&values.columns[second], 1}, {&values.labels[second][at], 1}));
      }
    }
  }
};

/// The standard errors of a subgroup's gap are NaN if it cannot be tested.
struct Candidate {
  SubgroupRow row;
  double observed = kNoValue, implied = kNoValue, freedom = kNoValue;

  [[nodiscard]] double p_value() const {
    return row.gap == 0 ? 1
                        : std::max(observed > 0 ? student_p_value(row.gap / observed, freedom) : 0,
                                   implied > 0 ? normal_p_value(row.gap / implied) : 0);
  }
  [[nodiscard]] double score() const { return std::abs(row.gap) / std::max(observed, implied); }
};

Candidate candidate_of(std::string name, const SubgroupCounts& counts, double per_square,
                       double correlation) {
  const auto sum = [&](SubgroupCounts::Sum which) {
    return static_cast<double>(static_cast<std::int64_t>(counts.of[which]));
  };
  const double mass = sum(SubgroupCounts::kMass);
  const double gap = sum(SubgroupCounts::kResidual) / mass;
  const double rate = sum(SubgroupCounts::kEvents) / mass;
  const double clusters = sum(SubgroupCounts::kClusters);
  Candidate candidate = {{std::move(name),
                          static_cast<std::int64_t>(counts.of[SubgroupCounts::kRows]),
                          static_cast<std::int64_t>(clusters), rate - gap, rate, gap}};
  // Rows of next to no weight leave nothing in the counters.
  constexpr double kLeastCounted = 1e4;
  const double size_squares = sum(SubgroupCounts::kMassSquares);
  if (clusters < kLeastClusters || size_squares < kLeastCounted * clusters) return candidate;
  const double whole = mass * mass * per_square;
  const double even_clusters = std::max(3.0, whole / size_squares);
  const double observed = sum(SubgroupCounts::kResidualSquares) -
                          2 * gap * sum(SubgroupCounts::kResidualTimesMass) +
                          gap * gap * size_squares;
  const double implied = std::lerp(sum(SubgroupCounts::kRowVariance),
                                   sum(SubgroupCounts::kSpreadSquares), correlation);
  if (observed <= 0 && implied <= 0) return candidate;
  candidate.observed =
      std::sqrt(std::max(0.0, observed) / whole * even_clusters / (even_clusters - 1));
  candidate.implied = std::sqrt(implied / whole);
  candidate.freedom = even_clusters - 1;
  return candidate;
}

/// By Bonferroni's bound.
std::vector<SubgroupRow> adjusted(std::vector<Candidate> candidates, double alpha) {
  const auto tested = static_cast<double>(
      std::ranges::count_if(candidates, [](const Candidate& own) { return own.freedom > 0; }));
  const Level level(alpha / std::max(tested, 1.0));
  std::vector<std::tuple<double, double, std::string_view, SubgroupRow*>> ranked;
  for (Candidate& own : candidates) {
    SubgroupRow& row = own.row;
    if (!(own.freedom > 0)) {
      ranked.emplace_back(2, 0, row.subgroup, &row);
      continue;
    }
    const double half = std::max(level.t(own.freedom) * own.observed, level.z() * own.implied);
    row.low = std::max(row.gap - half, -row.mean_probability);
    row.high = std::min(row.gap + half, 1 - row.mean_probability);
    row.p_adjusted = ten_digits(std::min(1.0, tested * own.p_value()));
    ranked.emplace_back(own.p_value(), -own.score(), row.subgroup, &row);
  }
  std::ranges::sort(ranked);
  std::vector<SubgroupRow> rows;
  rows.reserve(ranked.size());
  for (const auto& [p_value, score, name, row] : ranked) rows.push_back(std::move(*row));
  return rows;
}

}  // namespace

std::vector<SubgroupRow> search_subgroups(const engine::StoredRows& rows,
                                          const engine::ResampledSlice& whole, const Plan& plan,
                                          engine::Workspace& work) {
  const engine::Profile& profile = *whole.bins.profile;
  if (!profile.has_weight()) return {};
  work.monitor.phase("search");
  Subgroups subgroups(rows.catalog.searched);
  const double heaviness = std::ldexp(
      1,
      std::max(0, kernels::kMassBits - static_cast<int>(std::bit_width(profile.whole().mass()))));
  const double mass_in_weight = heaviness / profile.weight(1);
  const double per_square = 0x1p60 / (whole.support.size_squares * mass_in_weight * mass_in_weight);
  const auto inputs = work.backend.inputs();
  const kernels::SearchPass pass = {(*inputs)(subgroups.families),
                                    static_cast<std::uint32_t>(plan.search.size()),
                                    rows.catalog.searched.bits, heaviness, per_square};
  const std::vector<std::uint64_t> counters =
      engine::count_rows(engine::Batch(rows, std::span(rows.catalog.slices).first(1), work), pass,
                         kernels::counters_in<SubgroupCounts>(subgroups.names.size()), work);
  // A subgroup may hold one contract of an event, or all of them.
  const double correlation =
      std::max(whole.support.correlation, whole.support.residuals.cluster_correlation());
  std::vector<Candidate> candidates;
  for (std::size_t at = 0; at < subgroups.names.size(); ++at) {
    const SubgroupCounts& counts = reinterpret_cast<const SubgroupCounts*>(counters.data())[at];
    if (counts.of[SubgroupCounts::kRows] > 0)
      candidates.push_back(
          candidate_of(std::move(subgroups.names[at]), counts, per_square, correlation));
  }
  return adjusted(std::move(candidates), 1 - plan.confidence);
}

std::vector<SubgroupGap> subgroup_findings(std::span<const SubgroupRow> subgroups, const Plan& plan,
                                           bool has_open_rows) {
  constexpr std::size_t kMostFindings = 10;
  const std::size_t tested = std::ranges::count_if(
      subgroups, [](const SubgroupRow& row) { return !std::isnan(row.p_adjusted); });
  std::vector<SubgroupGap> findings;
  for (const SubgroupRow& row : subgroups.first(std::min(subgroups.size(), kMostFindings))) {
    if (!(row.p_adjusted <= 1 - plan.confidence)) break;
    findings.push_back(
        {{{}, static_cast<double>(row.count), row.mean_probability, row.event_rate, row.gap},
         row,
         tested,
         has_open_rows});
  }
  return findings;
}

}  // namespace calsweep::analyses

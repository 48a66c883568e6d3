#include "analyses/subgroups/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "analyses/gaps/mean_gap.hpp"
#include "slicing/group_name.hpp"

namespace calsweep::analyses {
namespace {

void add_names(const slicing::SearchedValues& values, std::size_t first, std::size_t second,
               std::vector<std::string>& names) {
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

struct Candidate {
  SubgroupRow row;
  std::optional<Estimate> gap = std::nullopt;  ///< If it can be tested.
};

/// By Bonferroni's bound.
std::vector<SubgroupRow> adjusted(std::vector<Candidate> candidates, double alpha) {
  const auto tested = static_cast<double>(
      std::ranges::count_if(candidates, [](const Candidate& own) { return own.gap.has_value(); }));
  const Level level(alpha / std::max(tested, 1.0));
  std::vector<std::tuple<double, double, std::string_view, SubgroupRow*>> ranked;
  for (Candidate& own : candidates) {
    SubgroupRow& row = own.row;
    if (!own.gap) {
      ranked.emplace_back(2, 0, row.subgroup, &row);
      continue;
    }
    const Interval ends = own.gap->interval(level);
    const double p_value = own.gap->p_value();
    row.low = std::max(ends.low, -row.mean_probability);
    row.high = std::min(ends.high, 1 - row.mean_probability);
    row.p_adjusted = ten_digits(std::min(1.0, tested * p_value));
    ranked.emplace_back(p_value, -std::abs(own.gap->score()), row.subgroup, &row);
  }
  std::ranges::sort(ranked);
  std::vector<SubgroupRow> rows;
  rows.reserve(ranked.size());
  for (const auto& [p_value, score, name, row] : ranked) rows.push_back(std::move(*row));
  return rows;
}

}  // namespace

Search::Search(const engine::ResampledSlice& whole, const TimeCells& cells, engine::Round& round)
    : whole_(whole), round_(round) {
  const engine::Profile& profile = *whole.bins.profile;
  if (!profile.has_weight()) return;
  const slicing::SearchedValues& values = round.batch.rows.catalog.searched;
  std::vector<SearchedColumns> searched;
  for (std::uint32_t second = 0; second < values.columns.size(); ++second) {
    for (std::uint32_t first = 0; first <= second; ++first) {
      const auto second_values = static_cast<std::uint32_t>(values.labels[second].size());
      searched.push_back({static_cast<std::uint32_t>(names_.size()), first * values.bits,
                          second * values.bits, first < second ? second_values : 0});
      add_names(values, first, second, names_);
    }
  }
  const auto listings = static_cast<std::uint32_t>(searched.size());
  pass_ = {pass_over_gaps(names_.size(), cells, round), round.input(std::move(searched)), listings,
           values.bits, gap_units(profile)};
  round.steps.add(pass_, (listings - 1) / round.needs.keys_in_row + 1);
}

std::vector<SubgroupRow> Search::rows(const SliceTimes& times, double confidence) const {
  // A subgroup may hold one contract of an event, or all of them.
  const double correlation =
      std::max(whole_.support.correlation, whole_.support.cluster_correlation);
  std::vector<Candidate> candidates;
  for (std::size_t at = 0; at < names_.size(); ++at) {
    const MeanGap own(pass_, at, round_, pass_.units, correlation, times);
    if (own.rows == 0) continue;
    candidates.push_back({{names_[at], own.rows, own.clusters, own.mean_mark - own.gap.value,
                           own.mean_mark, own.gap.value},
                          own.can_be_tested ? std::optional(own.gap) : std::nullopt});
  }
  return adjusted(std::move(candidates), 1 - confidence);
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

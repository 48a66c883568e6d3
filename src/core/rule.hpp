// Binning rules, as users write them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/forecast_key.hpp"

namespace calsweep::inline core {

inline constexpr std::uint32_t kMaxBins = 10'000;
inline constexpr std::size_t kMaxRules = 2'000;
inline constexpr std::size_t kMaxSweepBins = 1'100'000;

enum class RuleKind { width, quantile, edges, distinct, isotonic, logit, decades };

/// The least and the greatest of a slice's resolved forecasts, other than 0 and 1.
struct Reach {
  Tick least = kTicksInOne, greatest = 0;

  void add(Tick tick) {
    if (tick == 0 || tick == kTicksInOne) return;
    least = std::min(least, tick);
    greatest = std::max(greatest, tick);
  }
};

struct Rule {
  std::string name;
  RuleKind kind = RuleKind::edges;
  bool left_closed = false;
  std::uint32_t requested = 0;  ///< Bins, or 0 if the rows decide.
  std::vector<Tick>
      edges;  ///< The inner edges of `width` and `edges`, and all that `decades` may have.

  /// Intervals that hold edges fixed are wrong for edges that were chosen from the outcomes.
  [[nodiscard]] bool has_intervals() const { return kind != RuleKind::isotonic; }
  [[nodiscard]] bool has_fixed_edges() const {
    return kind == RuleKind::width || kind == RuleKind::edges;
  }
  /// In a slice with so many segments.
  [[nodiscard]] std::uint64_t most_bins(std::uint64_t segments) const {
    return requested > 0 ? requested : kind == RuleKind::decades ? edges.size() + 1 : segments;
  }
  /// The inner edges of `logit` and `decades`.
  [[nodiscard]] std::vector<Tick> edges_within(Reach reach) const;
};

Rule width_rule(std::uint32_t bins, bool left_closed = false);
Rule quantile_rule(std::uint32_t bins, bool left_closed = false);

/// The primary rule, then each other rule once. Throws InputError.
std::vector<Rule> parse_rules(std::string_view primary, std::string_view sweep);

/// Whether the rule of that name is drawn on log-odds axes.
bool is_rule_for_tails(std::string_view name);

/// The shortest decimal that is this tick.
std::string tick_text(Tick tick);

}  // namespace calsweep::inline core

// Binning rules, as users write them.
#pragma once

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

enum class RuleKind { width, quantile, edges, distinct, isotonic };

struct Rule {
  std::string name;
  RuleKind kind = RuleKind::edges;
  bool left_closed = false;
  std::uint32_t requested = 0;  ///< Bins, or 0 if the rows decide.
  std::vector<Tick> edges;      ///< The inner edges of `width` and `edges`.

  /// Intervals that hold edges fixed are wrong for edges that were chosen from the outcomes.
  [[nodiscard]] bool has_intervals() const { return kind != RuleKind::isotonic; }
};

Rule width_rule(std::uint32_t bins, bool left_closed = false);
Rule quantile_rule(std::uint32_t bins, bool left_closed = false);

/// The primary rule, then each other rule once. Throws InputError.
std::vector<Rule> parse_rules(std::string_view primary, std::string_view sweep);

/// The shortest decimal that is this tick.
std::string tick_text(Tick tick);

}  // namespace calsweep::inline core

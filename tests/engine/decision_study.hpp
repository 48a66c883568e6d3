// Weights, skill, rankings, searches, monitors and plans, over many archives of one market world.
#pragma once

#include "market_worlds.hpp"
#include "scorecard.hpp"

namespace calsweep::test {

/// Log-normal weights with this deviation, drawn for each row or for each cluster. Gives "rate",
/// "mean_gap" and "calibration_p" for a calibrated forecaster, and "power" at a slope of 0.6.
Measured measure_weights(const markets::Market& market, double deviation, bool by_cluster,
                         int archives);

/// The forecast and the baseline are the true chance with noise of their own. Gives "brier",
/// "log_score", "blend" and "adds_to_baseline".
Measured measure_skill(const markets::Market& market, double noise, double baseline_noise,
                       int archives);

/// Three columns, and 67 subgroups. One pair of values is shifted by this much in logits. Gives
/// "subgroups" for all intervals at once, "subgroup_gap", and "found" if that pair is among them.
Measured measure_search(const markets::Market& market, double shift, int archives);

enum class Answers : std::uint8_t { all, half_at_random, worst_picks_easy, best_gets_hard };

/// Six sides whose noise rises in these steps. Gives "may_be_best" and "first" for the true best,
/// "worst ruled out" and "worst first".
Measured measure_leaderboard(const markets::Market& market, double step, Answers answers,
                             int archives);

/// A new part of the market falls due each week, for 104 weeks, and the archive is analysed so
/// often. Gives the shares of runs with an "alarm", and with a "plain test" that ever rejected.
Measured measure_monitor(const markets::Market& week, const markets::Distortion& say,
                         int weeks_between_looks, int runs);

/// A pilot of 300 clusters plans an archive. Gives its power against a "mean gap", and between "two
/// sides".
Measured measure_plans(const std::function<markets::Market(int)>& market, int archives);

}  // namespace calsweep::test

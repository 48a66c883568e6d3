// Synthetic archives of the kinds that trading agents make, with each row's true chance.
#pragma once

#include <functional>
#include <vector>

#include "dice.hpp"
#include "sample.hpp"

namespace calsweep::test::markets {

struct MarketRow {
  double chance;  ///< Given the forecast. A calibrated forecaster says this.
  bool happened;
  int cluster;
  double day = 0, deadline = 0;
  bool is_open = false;
};
using Rows = std::vector<MarketRow>;
using Market = std::function<Rows(Dice&)>;

/// One row for each question.
Market single(int questions);
/// Each question's row is repeated a log-normal number of times.
Market uneven(int questions);
/// So many questions are repeated so often, and a thousand others once.
Market giants(int questions, int rows);
/// 300 questions of ten rows, and one cluster of 600 independent rows.
Market giant_topic();
/// 40 topics of 50 like forecasts, with independent outcomes.
Market topics();
/// The round values that language models say, with 0 and 1.
Market round_values(int questions);
/// Chances near 1 in 2,000. Each question has this many rows.
Market rare(int questions, int rows = 1);
/// Contracts of which one wins, each quoted daily as evidence arrives.
Market rivals(int events, int contracts, int days);
/// Eight strikes on one price, whose outcomes are nested.
Market ladders(int prices);
/// Whether a random walk touches a barrier within 30 days, quoted until it does.
Market barriers(int questions);
/// Whether an event of constant hazard comes within 30 days, quoted until it does.
Market hazards(int questions);
/// The same questions open evenly over so many days, and the archive ends on the last of them.
Market unfinished(int questions, int days);
/// Outcomes and chances the other way round: NO ends a question early.
Market mirrored(const Market& market);
/// Clusters are months, whose common shocks have this autocorrelation.
Market months(int count, int rows, double autocorrelation);
/// A thousand questions over so many days. Those of one day share a shock.
Market daily_shocks(int days, double correlation);

/// What a forecaster says at each true chance. It rises.
using Distortion = std::function<double(double)>;
inline double honest(double chance) { return chance; }
Distortion with_slope(double slope);
Distortion with_shift(double shift);
/// It says 0.40 to 0.43 for chances from 0.40 to 0.62.
double with_local_gap(double chance);

Sample archive_of(const Rows& rows, const Distortion& say);

}  // namespace calsweep::test::markets

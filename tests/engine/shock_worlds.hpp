// Synthetic archives whose questions move together, whose tails are odd, or whose forecaster
// changes.
#pragma once

#include "market_worlds.hpp"

namespace calsweep::test::markets {

/// "Will this asset end above its strike?" A share of each asset's variance is that of a market.
struct Assets {
  int questions = 1500;
  double share = 0.3;
  int horizon = 30;                 ///< In days, of two years.
  bool has_mixed_horizons = false;  ///< Log-normal around that.
  int days_between_forecasts = 0;   ///< 0 for one forecast of each question.
  bool grows = false;               ///< Ever more questions are asked.
  bool has_both_signs = false;      ///< Half of them ask whether the asset ends below.
  bool has_crashes = false;         ///< The market makes half of its variance on one day in 100.
  int markets = 1;                  ///< They are independent, and each asset follows one.
  double least_z = -1.9,
         most_z = 1.9;  ///< The first chances are those of normal quantiles between.
};
Market assets(const Assets& terms);

/// Ten strikes on each of 100 independent prices. Only the contract's id is given.
Market loose_ladders();
/// Up or down in the next quarter of an hour, for six coins that move together, over three days.
Market quarter_hours();
/// 400 races in each cycle share its polling miss.
Market elections(int cycles);
/// Week-long questions whose shared error lasts for months.
Market long_regimes();
/// Independent questions, and as many near a half, of which those of one week move together.
Market coin_flips_among_others();

/// One question at a time, evenly over two years. Each waits so many days.
Market stream(int questions, int horizon = 1);
/// So many questions have the chance of a polarised forecaster, with many near 0 and 1.
Market polarised(int questions);
/// So many have chances from `least` to `most`.
Market between(int questions, double least, double most);
/// That share of the questions instead have a chance of 1 less `doubt`, or in `both` tails of
/// either.
Market with_tails(const Market& market, double share, double doubt, bool both);

}  // namespace calsweep::test::markets

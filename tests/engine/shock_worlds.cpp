#include "shock_worlds.hpp"

#include <numeric>

namespace calsweep::test::markets {
namespace {

constexpr int kDays = 730;

double within(Dice& dice, double least, double most) {
  return std::lerp(least, most, dice.uniform());
}

/// A question whose luck has that share of its variance from the shock.
MarketRow question(double z, double shock, double share, Rows& rows, Dice& dice) {
  const double luck = std::sqrt(share) * shock + std::sqrt(1 - share) * dice.normal();
  return {normal_below(z), luck < z, static_cast<int>(rows.size())};
}

void add_open(Rows& rows, MarketRow row, double day, double wait) {
  row.day = day;
  row.deadline = day + wait;
  rows.push_back(row);
}

/// A market's move on each day, in units of that day's deviation, and that deviation.
struct Moves {
  std::vector<double> moves, deviations;

  Moves(bool has_crashes, Dice& dice) {
    for (int day = 0; day < kDays; ++day) {
      deviations.push_back(!has_crashes ? 1 : dice.uniform() < 0.01 ? 10 : 1);
      moves.push_back(dice.normal());
    }
  }
};

void add_asset(Rows& rows, int cluster, const Assets& terms, const Moves& market, Dice& dice) {
  const double wanted = terms.horizon * (terms.has_mixed_horizons ? std::exp(dice.normal()) : 1);
  const auto horizon = static_cast<int>(std::min<double>(std::ceil(wanted), kDays / 2.0));
  const double place = terms.grows ? std::cbrt(dice.uniform()) : dice.uniform();
  const auto start = static_cast<int>(place * (kDays - horizon));
  const double sign = terms.has_both_signs && dice.uniform() < 0.5 ? -1 : 1;
  const std::span<const double> deviations(&market.deviations[start], horizon);
  double variance =
      std::inner_product(deviations.begin(), deviations.end(), deviations.begin(), 0.0);
  double level = within(dice, terms.least_z, terms.most_z) * std::sqrt(variance);
  const std::size_t first = rows.size();
  for (int day = 0; day < horizon; ++day) {
    if (day == 0 || (terms.days_between_forecasts > 0 && day % terms.days_between_forecasts == 0)) {
      rows.push_back({normal_below(level / std::sqrt(variance)), false, cluster,
                      1.0 * (start + day), 1.0 * (start + horizon)});
    }
    level += deviations[day] * (sign * std::sqrt(terms.share) * market.moves[start + day] +
                                std::sqrt(1 - terms.share) * dice.normal());
    variance -= deviations[day] * deviations[day];
  }
  for (MarketRow& row : std::span(rows).subspan(first)) row.happened = level > 0;
}

Market independent(int questions, int horizon, const std::function<double(Dice&)>& chance_of) {
  return [=](Dice& dice) {
    Rows rows;
    for (int at = 0; at < questions; ++at) {
      const double chance = chance_of(dice);
      add_open(rows, {chance, dice.uniform() < chance, at},
               std::floor(1.0 * at * kDays / questions), horizon);
    }
    return rows;
  };
}

}  // namespace

Market assets(const Assets& terms) {
  return [=](Dice& dice) {
    std::vector<Moves> markets;
    while (std::ssize(markets) < terms.markets) markets.emplace_back(terms.has_crashes, dice);
    Rows rows;
    for (int at = 0; at < terms.questions; ++at)
      add_asset(rows, at, terms, markets[at % terms.markets], dice);
    return rows;
  };
}

Market loose_ladders() {
  return [](Dice& dice) {
    Rows rows;
    for (int price = 0; price < 100; ++price) {
      const double day = any_day(dice, kDays), shock = dice.normal();
      for (int rung = 0; rung < 10; ++rung)
        add_open(rows, question(within(dice, -1.9, 1.9), shock, 1, rows, dice), day, 7);
    }
    return rows;
  };
}

Market quarter_hours() {
  return [](Dice& dice) {
    Rows rows;
    for (int slot = 0; slot < 3 * 96; ++slot) {
      const double shock = dice.normal();
      for (int coin = 0; coin < 6; ++coin)
        add_open(rows, question(within(dice, -0.5, 0.5), shock, 0.8, rows, dice), slot / 96.0,
                 1 / 96.0);
    }
    return rows;
  };
}

Market elections(int cycles) {
  return [=](Dice& dice) {
    Rows rows;
    for (int cycle = 0; cycle < cycles; ++cycle) {
      const double miss = dice.normal();
      for (int race = 0; race < 400; ++race) {
        const double wait = 30 + any_day(dice, 170);
        add_open(rows, question(within(dice, -1.9, 1.9), miss, 0.25, rows, dice),
                 kDays * cycle + 200 - wait, wait);
      }
    }
    return rows;
  };
}

Market long_regimes() {
  return [](Dice& dice) {
    const double kept = std::exp(-1.0 / 60);
    Rows rows;
    double level = dice.normal();
    for (int day = 0; day < kDays; ++day) {
      level = kept * level + std::sqrt(1 - kept * kept) * dice.normal();
      for (int at = 0; at < 2; ++at)
        add_open(rows, question(within(dice, -1.9, 1.9), level, 0.1, rows, dice), day, 7);
    }
    return rows;
  };
}

Market coin_flips_among_others() {
  return [](Dice& dice) {
    Rows rows;
    for (int week = 0; week < 104; ++week) {
      const double shock = dice.normal();
      for (int at = 0; at < 8; ++at) {
        add_open(rows, question(within(dice, -0.05, 0.05), shock, 0.9, rows, dice), 7 * week, 6);
        add_open(rows, question(within(dice, -1.9, 1.9), 0, 0, rows, dice), 7 * week, 6);
      }
    }
    return rows;
  };
}

Market stream(int questions, int horizon) {
  return independent(questions, horizon, [](Dice& dice) { return within(dice, 0.03, 0.97); });
}

Market polarised(int questions) {
  return independent(questions, 1, [](Dice& dice) { return normal_below(1.5 * dice.normal()); });
}

Market between(int questions, double least, double most) {
  return independent(questions, 1, [=](Dice& dice) { return within(dice, least, most); });
}

Market with_tails(const Market& market, double share, double doubt, bool both) {
  return [=](Dice& dice) {
    Rows rows = market(dice);
    for (MarketRow& row : rows) {
      if (dice.uniform() > share) continue;
      row.chance = both && row.chance < 0.5 ? doubt : 1 - doubt;
      row.happened = dice.uniform() < row.chance;
    }
    return rows;
  };
}

}  // namespace calsweep::test::markets

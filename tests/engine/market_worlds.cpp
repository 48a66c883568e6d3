#include "market_worlds.hpp"

#include <array>
#include <numeric>

namespace calsweep::test::markets {
namespace {

constexpr int kHorizon = 30;

double usual_chance(Dice& dice) { return moved(0.5, 1, 1.5 * dice.normal()); }

void add_question(Rows& rows, double chance, int copies, Dice& dice) {
  const int cluster = rows.empty() ? 0 : rows.back().cluster + 1;
  const bool happened = dice.uniform() < chance;
  rows.insert(rows.end(), copies, {chance, happened, cluster, any_day(dice)});
}

/// `describe` gives a question's chance and its number of rows.
Market questions_of(int questions,
                    const std::function<std::pair<double, int>(Dice&, int)>& describe) {
  return [=](Dice& dice) {
    Rows rows;
    for (int question = 0; question < questions; ++question) {
      const auto [chance, copies] = describe(dice, question);
      add_question(rows, chance, copies, dice);
    }
    return rows;
  };
}

/// A row whose outcome leans on a shock that others share.
MarketRow shocked(double shock, double correlation, int cluster, double day, Dice& dice) {
  const double chance = usual_chance(dice);
  const double luck = std::sqrt(correlation) * shock + std::sqrt(1 - correlation) * dice.normal();
  return {chance, normal_below(luck) < chance, cluster, day};
}

/// The question opens on `start`, and nothing after `last_day` is known.
void add_hazard(Rows& rows, int cluster, double start, int last_day, Dice& dice) {
  const double hazard = -std::log1p(-usual_chance(dice)) / kHorizon;
  const double wait = -std::log(dice.uniform()) / hazard;
  const bool is_open = start + std::min<double>(wait, kHorizon) > last_day;
  for (int day = 0; day < kHorizon && day < wait && start + day <= last_day; ++day) {
    rows.push_back({-std::expm1(-hazard * (kHorizon - day)), wait < kHorizon, cluster, start + day,
                    start + kHorizon, is_open});
  }
}

void add_rivals(Rows& rows, int event, int contracts, int days, Dice& dice) {
  constexpr double kSignal = 0.15;
  std::vector<double> odds(contracts);
  for (double& own : odds) own = std::pow(dice.normal(), 2);
  double draw = dice.uniform() * std::reduce(odds.begin(), odds.end());
  int winner = 0;
  while (winner + 1 < contracts && (draw -= odds[winner]) > 0) ++winner;
  const double start = any_day(dice);
  for (int day = 0; day < days; ++day) {
    const double total = std::reduce(odds.begin(), odds.end());
    for (int at = 0; at < contracts; ++at) {
      rows.push_back({odds[at] / total, at == winner, event, start + day});
      odds[at] *= std::exp(kSignal * ((at == winner ? kSignal : 0) + dice.normal()));
    }
  }
}

/// A bridge between two days' levels may touch the barrier unseen.
void add_barrier(Rows& rows, int cluster, Dice& dice) {
  const std::size_t first = rows.size();
  const double start = any_day(dice);
  double distance = 0.5 + 8 * dice.uniform();
  bool touched = false;
  for (int day = 0; day < kHorizon && !touched; ++day) {
    rows.push_back(
        {2 * normal_below(-distance / std::sqrt(kHorizon - day)), false, cluster, start + day});
    const double next = distance + dice.normal();
    touched = dice.uniform() < std::exp(-2 * distance * next);
    distance = next;
  }
  for (MarketRow& row : std::span(rows).subspan(first)) row.happened = touched;
}

Market clusters_of(int clusters, const std::function<void(Rows&, int, Dice&)>& add) {
  return [=](Dice& dice) {
    Rows rows;
    for (int cluster = 0; cluster < clusters; ++cluster) add(rows, cluster, dice);
    return rows;
  };
}

}  // namespace

Market single(int questions) {
  return questions_of(questions, [](Dice& dice, int) { return std::pair(usual_chance(dice), 1); });
}

Market uneven(int questions) {
  return questions_of(questions, [](Dice& dice, int) {
    const double chance = usual_chance(dice);
    return std::pair(chance, static_cast<int>(std::ceil(std::exp(1 + dice.normal()))));
  });
}

Market giants(int questions, int rows) {
  return questions_of(questions + 1000, [=](Dice& dice, int question) {
    return std::pair(usual_chance(dice), question < questions ? rows : 1);
  });
}

Market giant_topic() {
  return clusters_of(301, [](Rows& rows, int cluster, Dice& dice) {
    if (cluster < 300) return add_question(rows, usual_chance(dice), 10, dice);
    for (int row = 0; row < 600; ++row) rows.push_back(shocked(0, 0, cluster, any_day(dice), dice));
  });
}

Market topics() {
  return clusters_of(40, [](Rows& rows, int cluster, Dice& dice) {
    const double usual = usual_chance(dice);
    for (int row = 0; row < 50; ++row) {
      const double chance = moved(usual, 1, 0.3 * dice.normal());
      rows.push_back({chance, dice.uniform() < chance, cluster, any_day(dice)});
    }
  });
}

Market round_values(int questions) {
  constexpr std::array kPercents = {0,  1,  5,  10, 15, 20, 30, 40, 50,
                                    60, 70, 80, 85, 90, 95, 99, 100};
  constexpr std::array kShares = {10, 4, 12, 10, 6, 8, 6, 4, 5, 5, 6, 6, 4, 5, 4, 1, 4};
  return questions_of(questions, [=](Dice& dice, int) {
    std::size_t at = 0;
    for (double draw = 100 * dice.uniform(); (draw -= kShares[at]) > 0;) ++at;
    return std::pair(kPercents[at] / 100.0, 1);
  });
}

Market rare(int questions, int rows) {
  return questions_of(questions, [=](Dice& dice, int) {
    return std::pair(moved(0.5, 1, -7.5 + 1.2 * dice.normal()), rows);
  });
}

Market rivals(int events, int contracts, int days) {
  return clusters_of(events, [=](Rows& rows, int event, Dice& dice) {
    add_rivals(rows, event, contracts, days, dice);
  });
}

Market ladders(int prices) {
  return clusters_of(prices, [](Rows& rows, int cluster, Dice& dice) {
    const double price = dice.normal();
    const double lowest = dice.uniform() / 2 - 2;
    const double day = any_day(dice);
    for (int rung = 0; rung < 8; ++rung) {
      const double strike = lowest + 0.5 * rung;
      rows.push_back({normal_below(-strike), price > strike, cluster, day});
    }
  });
}

Market barriers(int questions) { return clusters_of(questions, add_barrier); }

Market hazards(int questions) {
  return clusters_of(questions, [](Rows& rows, int cluster, Dice& dice) {
    add_hazard(rows, cluster, any_day(dice), 1000, dice);
  });
}

Market unfinished(int questions, int days) {
  return clusters_of(questions, [=](Rows& rows, int cluster, Dice& dice) {
    add_hazard(rows, cluster, any_day(dice, days), days - 1, dice);
  });
}

Market mirrored(const Market& market) {
  return [=](Dice& dice) {
    Rows rows = market(dice);
    for (MarketRow& row : rows) {
      row.chance = 1 - row.chance;
      row.happened = !row.happened;
    }
    return rows;
  };
}

Market months(int count, int rows, double autocorrelation) {
  return [=](Dice& dice) {
    Rows made;
    double shock = dice.normal();
    for (int month = 0; month < count; ++month) {
      for (int row = 0; row < rows; ++row) {
        made.push_back(shocked(shock, 0.1, month, 30 * month + any_day(dice, 30), dice));
      }
      shock = autocorrelation * shock +
              std::sqrt(1 - autocorrelation * autocorrelation) * dice.normal();
    }
    return made;
  };
}

Market daily_shocks(int days, double correlation) {
  return [=](Dice& dice) {
    std::vector<double> shocks(days);
    for (double& shock : shocks) shock = dice.normal();
    Rows rows;
    for (int question = 0; question < 1000; ++question) {
      const double day = any_day(dice, days);
      rows.insert(rows.end(), 3,
                  shocked(shocks[static_cast<std::size_t>(day)], correlation, question, day, dice));
    }
    return rows;
  };
}

Distortion with_slope(double slope) {
  return [=](double chance) { return moved(chance, 1 / slope, 0); };
}

Distortion with_shift(double shift) {
  return [=](double chance) { return moved(chance, 1, shift); };
}

double with_local_gap(double chance) {
  if (chance < 0.4 || chance > 0.65) return chance;
  return chance < 0.62 ? std::lerp(0.4, 0.43, (chance - 0.4) / 0.22)
                       : std::lerp(0.43, 0.65, (chance - 0.62) / 0.03);
}

Sample archive_of(const Rows& rows, const Distortion& say) {
  const auto time_of = [](double day) { return 86'400.0 * (19'723 + day); };
  Sample sample;
  for (const MarketRow& row : rows) {
    sample.probability.push_back(say(row.chance));
    sample.outcome.push_back(static_cast<std::int8_t>(row.is_open ? -1 : row.happened ? 1 : 0));
    sample.question.push_back(row.cluster);
    sample.time.push_back(time_of(row.day));
    sample.deadline.push_back(time_of(row.deadline));
  }
  return sample;
}

}  // namespace calsweep::test::markets

#include <algorithm>
#include <numbers>

#include "reference.hpp"

namespace calsweep::test::reference {

std::vector<Row> rows_of(const Sample& sample, bool resolved) {
  std::vector<Row> rows;
  for (std::size_t at = 0; at < sample.outcome.size(); ++at) {
    if ((sample.outcome[at] >= 0) != resolved) continue;
    // A value that float32 holds for a decimal of six places is that decimal.
    const double p = sample.probability[at];
    const double decimal = std::nearbyint(p * 1e6) / 1e6;
    rows.push_back({std::llrint((static_cast<float>(decimal) == p ? decimal : p) * 1e9),
                    sample.outcome[at], sample.question[at]});
  }
  std::ranges::stable_sort(rows, {}, &Row::tick);
  return rows;
}

double correlation(const std::vector<Row>& rows, const Edges& primary, bool bin_by_bin) {
  struct Bin {
    double rows = 0, events = 0, residual = 0;
  };
  std::map<std::size_t, Bin> bins;
  for (const Row& row : rows) {
    Bin& bin = bins[primary.bin_of(row)];
    bin = {bin.rows + 1, bin.events + row.outcome, bin.residual + row.outcome - row.p()};
  }
  std::map<std::pair<std::int64_t, std::size_t>, std::vector<double>> cells;
  for (const Row& row : rows) {
    const Bin& bin = bins[primary.bin_of(row)];
    const double gap = bin.events > 0 && bin.events < bin.rows ? bin.residual / bin.rows : 0;
    cells[{row.question, bin_by_bin ? primary.bin_of(row) : 0}].push_back(row.outcome - row.p() -
                                                                          gap);
  }
  double products = 0;
  double squares = 0;
  for (const auto& [cell, residuals] : cells) {
    const auto others = static_cast<double>(residuals.size() - 1);
    for (std::size_t one = 0; one < residuals.size() && others > 0; ++one) {
      squares += residuals[one] * residuals[one];
      for (std::size_t other = 0; other < one; ++other)
        products += 2 * residuals[one] * residuals[other] / others;
    }
  }
  return squares == 0 ? 1 : std::clamp(products / squares, 0.0, 1.0);
}

double cluster_correlation(const std::vector<Row>& rows) {
  return correlation(rows, Edges({"width", 10, true}, rows), false);
}

std::vector<double> isotonic_fit(const std::vector<Row>& rows) {
  struct Block {
    double count, events;
  };
  std::vector<Block> blocks;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (at == 0 || rows[at].tick != rows[at - 1].tick) blocks.push_back({0, 0});
    blocks.back() = {blocks.back().count + 1, blocks.back().events + rows[at].outcome};
    if (at + 1 < rows.size() && rows[at + 1].tick == rows[at].tick) continue;
    while (blocks.size() > 1) {
      const Block last = blocks.back();
      Block& before = blocks[blocks.size() - 2];
      if (before.events * last.count < last.events * before.count) break;
      before = {before.count + last.count, before.events + last.events};
      blocks.pop_back();
    }
  }
  std::vector<double> fit;
  for (const Block block : blocks) {
    fit.insert(fit.end(), static_cast<std::size_t>(block.count), block.events / block.count);
  }
  return fit;
}

Figures slice(const Sample& sample) {
  const std::vector<Row> rows = rows_of(sample, true);
  const std::vector<double> fit = isotonic_fit(rows);
  const auto n = static_cast<double>(rows.size());
  double events = 0, brier = 0, loss = 0, fitted = 0, variance = 0, z_sum = 0, z_variance = 0;
  double level = 0, lowest = 0, highest = 0, rank_sum = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const double p = rows[at].p();
    const double y = rows[at].outcome;
    events += y;
    brier += (y - p) * (y - p) / n;
    const std::int64_t given = y > 0 ? rows[at].tick : 1'000'000'000 - rows[at].tick;
    loss -= std::log(std::clamp(static_cast<double>(given) / 1e9, 1e-9, 1 - 1e-9)) / n;
    fitted += (y - fit[at]) * (y - fit[at]) / n;
    variance += p * (1 - p);
    z_sum += (y - p) * (1 - 2 * p);
    z_variance += (1 - 2 * p) * (1 - 2 * p) * p * (1 - p);
    const auto below = std::ranges::lower_bound(rows, rows[at].tick, {}, &Row::tick) - rows.begin();
    const auto end = std::ranges::upper_bound(rows, rows[at].tick, {}, &Row::tick) - rows.begin();
    rank_sum += y * static_cast<double>(below + end + 1) / 2;
    level += y - p;
    if (static_cast<std::size_t>(end) != at + 1) continue;
    lowest = std::min(lowest, level);
    highest = std::max(highest, level);
  }
  return {{"resolved", {n}},
          {"events", {events}},
          {"brier", {brier}},
          {"log_score", {loss}},
          {"mcb", {brier - fitted}},
          {"dsc", {events * (n - events) / n / n - fitted}},
          {"ks", {std::max(-lowest, highest) / std::sqrt(variance)}},
          {"kuiper", {(highest - lowest) / std::sqrt(variance)}},
          {"spiegelhalter_z", {z_sum / std::sqrt(z_variance)}},
          {"auc", {(rank_sum - events * (events + 1) / 2) / (events * (n - events))}}};
}

double smoothed_error(const Sample& sample, double width) {
  constexpr int kSteps = 1000;
  const std::vector<Row> rows = rows_of(sample, true);
  double area = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double t = (step + 0.5) / kSteps;
    double sum = 0;
    for (const Row& row : rows) {
      for (const double image : {row.p(), -row.p(), 2 - row.p(), 2 + row.p(), row.p() - 2}) {
        const double z = (t - image) / width;
        if (std::fabs(z) < 7) sum += (row.outcome - row.p()) * std::exp(-z * z / 2);
      }
    }
    area += std::fabs(sum) / kSteps;
  }
  return area / static_cast<double>(rows.size()) / width / std::sqrt(2 * std::numbers::pi);
}

}  // namespace calsweep::test::reference

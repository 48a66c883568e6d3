#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <numeric>
#include <set>

#include "reference.hpp"

namespace calsweep::test::reference {
namespace {

constexpr std::int64_t kOne = 1'000'000'000;

/// Philox4x32-10's output as eight 16-bit numbers.
std::array<unsigned, 8> philox_fields(std::uint64_t key, std::array<std::uint64_t, 4> x) {
  for (std::uint64_t round = 0; round < 10; ++round) {
    const std::uint64_t a = x[0] * 0xD2511F53;
    const std::uint64_t b = x[2] * 0xCD9E8D57;
    x = {b >> 32 ^ x[1] ^ (key + round * 0x9E3779B9), b,
         a >> 32 ^ x[3] ^ ((key >> 32) + round * 0xBB67AE85), a};
    for (std::uint64_t& word : x) word &= 0xFFFFFFFF;
  }
  std::array<unsigned, 8> fields = {};
  for (int at = 0; at < 8; ++at) fields[at] = x[at / 2] >> (at % 2 * 16) & 0xFFFF;
  return fields;
}

double noise(std::uint64_t seed, std::uint64_t bin, std::uint64_t replicate) {
  const auto fields = philox_fields(seed, {bin, 0, replicate, 2 << 24});
  return (std::accumulate(fields.begin(), fields.end(), 0.0) / 65536 - 4 * 65535.0 / 65536) /
         std::sqrt(8.0 / 12);
}

std::vector<std::int64_t> edges_of(const std::vector<Row>& rows, const std::string& kind, int count,
                                   bool left) {
  std::set<std::int64_t> edges;
  const auto last = static_cast<double>(rows.size()) - 1;
  for (int j = 1; j < count && kind == "width"; ++j) edges.insert(std::llrint(1e9 * j / count));
  for (int j = 1; j < count && kind == "quantile" && !rows.empty(); ++j) {
    const double rank = left ? std::ceil(last * j / count) : std::floor(last * j / count);
    const std::int64_t edge = rows[static_cast<std::size_t>(rank)].tick;
    if (edge != (left ? rows.front() : rows.back()).tick) edges.insert(edge);
  }
  const std::vector<double> fit = kind == "isotonic" ? isotonic_fit(rows) : std::vector<double>();
  for (std::size_t at = 1; at < rows.size(); ++at) {
    const bool parts = kind == "isotonic"
                           ? fit[at] != fit[at - 1]
                           : kind == "distinct" && rows[at].tick != rows[at - 1].tick;
    if (parts) edges.insert(rows[left ? at : at - 1].tick);
  }
  return {edges.begin(), edges.end()};
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance(const std::vector<double>& values, double lost) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return std::ssize(values) > lost ? sum / (static_cast<double>(values.size()) - lost) : NAN;
}

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const double low = values[static_cast<std::size_t>(place)];
  return low + std::fmod(place, 1) * (values[static_cast<std::size_t>(std::ceil(place))] - low);
}

double correlation(const std::vector<Row>& rows) {
  std::map<std::int64_t, std::array<double, 2>> outcomes;
  double rate = 0;
  for (const Row& row : rows) {
    ++outcomes[row.question][row.outcome];
    rate += row.outcome / static_cast<double>(rows.size());
  }
  double mixed = 0;
  double pairs = 0;
  for (const auto& [question, n] : outcomes) {
    mixed += n[0] * n[1];
    pairs += (n[0] + n[1]) * (n[0] + n[1] - 1);
  }
  return mixed == 0 ? 1 : std::clamp(1 - mixed / (pairs * rate * (1 - rate)), 0.0, 1.0);
}

struct BinRows {
  std::vector<Row> rows;
  std::vector<double> rates, residuals;
  double residual = 0, implied_variance = 0;
};

void resample(std::vector<BinRows>& bins, const Plan& plan) {
  for (int replicate = 0; replicate < plan.replicates; ++replicate) {
    std::map<std::int64_t, int> weights;
    double total = 0;
    for (BinRows& bin : bins) {
      double count = 0, events = 0, residual = 0;
      for (const Row& row : bin.rows) {
        const auto [entry, is_new] = weights.try_emplace(row.question);
        if (is_new) entry->second = weight(plan.seed, row.question, replicate);
        count += entry->second;
        events += entry->second * row.outcome;
        residual += entry->second * (row.outcome - row.p());
      }
      if (count > 0) bin.rates.push_back(events / count);
      bin.residuals.push_back(residual);
      total += count;
    }
    for (BinRows& bin : bins) bin.residuals.back() = total > 0 ? bin.residuals.back() / total : NAN;
  }
}

Figures describe_rule(std::vector<BinRows> bins, const Plan& plan) {
  std::erase_if(bins, [](const BinRows& bin) { return bin.rows.empty(); });
  if (bins.empty()) return {};
  std::vector<double> deviations(plan.replicates), errors(plan.replicates);
  double ece = 0;
  double lifted = 0;
  for (std::size_t at = 0; at < bins.size(); ++at) {
    const BinRows& bin = bins[at];
    std::vector pilot(bin.residuals.begin(),
                      bin.residuals.begin() + std::min(plan.replicates, 512L));
    std::erase_if(pilot, [](double value) { return std::isnan(value); });
    const double lacking = std::max(0.0, bin.implied_variance - variance(pilot, 0));
    ece += std::fabs(bin.residual);
    lifted += lacking;
    for (int b = 0; b < plan.replicates; ++b) {
      deviations[b] +=
          std::fabs(bin.residuals[b] - bin.residual + std::sqrt(lacking) * noise(plan.seed, at, b));
      errors[b] += std::fabs(bin.residuals[b]);
    }
  }
  for (auto* values : {&deviations, &errors})
    std::erase_if(*values, [](double x) { return std::isnan(x); });
  return {
      {"ece", {ece}},
      {"ece_noise", {mean(deviations)}},
      {"ece_low", {std::max(0.0, ece - quantile(deviations, 0.975))}},
      {"ece_high", {std::min(1.0, ece + 1.959963985 * std::sqrt(variance(errors, 0) + lifted))}}};
}

}  // namespace

int weight(std::uint64_t seed, std::int64_t question, int replicate) {
  const std::string label = std::to_string(question);
  const std::uint64_t hash = XXH3_64bits(label.data(), label.size());
  const std::uint64_t call = replicate / 128 * 8 + replicate % 64 / 8;
  const auto fields = philox_fields(seed, {hash & 0xFFFFFFFF, hash >> 32, call, 0});
  const int byte = replicate % 128 / 64 * 8 + replicate % 8;
  int rest = static_cast<int>(fields[byte / 2] >> (byte % 2 * 8) & 0xFF);
  int k = 0;
  for (const int share : {94, 95, 46, 16, 4}) k += (rest -= share) >= 0 ? 1 : 0;
  return k;
}

Binned bin(const Sample& sample, const std::string& kind, int count, bool left, const Plan& plan) {
  const std::vector<Row> rows = rows_of(sample, true);
  const std::vector<std::int64_t> edges = edges_of(rows, kind, count, left);
  const auto bin_of = [&](const Row& row) {
    return (left ? std::ranges::upper_bound(edges, row.tick)
                 : std::ranges::lower_bound(edges, row.tick)) -
           edges.begin();
  };
  std::vector<BinRows> bins(edges.size() + 1);
  Figures columns = {{"unresolved", std::vector<double>(bins.size())}};
  for (const Row& row : rows) bins[bin_of(row)].rows.push_back(row);
  for (const Row& row : rows_of(sample, false)) ++columns["unresolved"][bin_of(row)];
  resample(bins, plan);

  const double rho = correlation(rows);
  for (std::size_t at = 0; at < bins.size(); ++at) {
    BinRows& own = bins[at];
    std::map<std::int64_t, double> sizes;
    double events = 0, sum = 0, squares = 0, on_edge = 0;
    for (const Row& row : own.rows) {
      squares += 2 * sizes[row.question]++ + 1;
      events += row.outcome;
      sum += row.p();
      on_edge += std::ranges::binary_search(edges, row.tick) ? 1 : 0;
    }
    const auto n = static_cast<double>(own.rows.size());
    const auto total = static_cast<double>(rows.size());
    const double design = sizes.size() == 1 ? 1 : n / (1 + rho * (squares / n - 1));
    own.residual = (events - sum) / total;
    own.implied_variance = sum * (n - sum) / design / total / total;
    for (const auto& [name, value] : std::map<std::string, double>{
             {"upper", static_cast<double>(at < edges.size() ? edges[at] : kOne) / 1e9},
             {"count", n},
             {"events", events},
             {"clusters", static_cast<double>(sizes.size())},
             {"design_count", n > 0 ? design : 0},
             {"on_edge", on_edge},
             {"mean_probability", sum / n},
             {"rate_se", std::sqrt(variance(own.rates, 1))},
             {"percentile_low", quantile(own.rates, 0.025)},
             {"percentile_high", quantile(own.rates, 0.975)}}) {
      columns[name].push_back(value);
    }
  }
  return {columns, describe_rule(bins, plan)};
}

}  // namespace calsweep::test::reference

#include "pipeline/self_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/run_engine.hpp"

namespace calsweep::pipeline {
namespace {

template <class Value>
bool same_value(const Value& first, const Value& second) {
  if constexpr (std::is_same_v<Value, double>) {
    if (std::isnan(first) && std::isnan(second)) return true;
    return same_bits<std::uint64_t>(first) == same_bits<std::uint64_t>(second);
  } else {
    return first == second;
  }
}

std::optional<std::string> column_difference(const Column& first, const Column& second) {
  return std::visit(
      [&]<class Values>(const Values& values) -> std::optional<std::string> {
        const auto& others = std::get<Values>(second.values);
        const auto [own, other] =
            std::ranges::mismatch(values, others, same_value<typename Values::value_type>);
        if (own == values.end()) return std::nullopt;
        return fmt::format("{} is {} and not {} in row {}", first.name, *own, *other,
                           own - values.begin() + 1);
      },
      first.values);
}

/// Two models on a few hundred questions. It is small, so that the check takes few launches.
struct CheckRows {
  std::vector<double> probability, market, stake;
  std::vector<std::int8_t> outcome;
  std::vector<std::int64_t> question, model, time, deadline;

  CheckRows() {
    constexpr double kCentres[] = {0.0005, 0.3, 0.9};
    for (std::uint32_t row = 0; row < 4507; ++row) {
      const kernels::RandomBits bits = kernels::philox(0, row, 0, 0);
      const double jitter = row % 2 == 0 ? kernels::uniform(bits.low) * 1e-4 : 0;
      probability.push_back(kCentres[row % 3] + jitter);
      question.push_back(static_cast<std::int64_t>(bits.low % 37 * (bits.high % 29)));
      // Shared shocks and a head start, so that their sums show in the tables.
      const double shock = question.back() / 16 % 2 == 0 ? 0.6 : 1.4;
      const bool happened = kernels::uniform(bits.high) < shock * probability.back();
      outcome.push_back(static_cast<std::int8_t>(row % 50 == 0 ? -1 : static_cast<int>(happened)));
      model.push_back(static_cast<std::int64_t>(bits.high >> 63));
      market.push_back(kCentres[bits.low % 3]);
      stake.push_back(kernels::uniform(bits.low << 8) * static_cast<double>(row % 7));
      time.push_back(1'700'000'000 + 40'000 * (question.back() + row % 4) + 30'000 * model.back());
      deadline.push_back(1'700'000'000 + 40'000 * (question.back() + 5));
    }
  }
};

/// The segments of stored rows that come in pieces. An archive would need millions of rows for
/// that.
runtime::Bytes binned_in_pieces(const kernels::Backend& backend) {
  constexpr Tick kPage = 300;
  const std::vector<std::uint32_t> starts = {0, 1}, members = {0};
  const std::vector<Tick> cuts = {kPage * kernels::kPageTicks + 500'000};
  const std::vector<std::uint64_t> none_before(kernels::kPages + 1);
  const auto inputs = backend.inputs();
  const auto worker = backend.worker();
  kernels::CutPlan plan = {(*inputs)(cuts), 1};
  plan.resolved_before = (*inputs)(none_before);
  plan.slices = 1;
  worker->start_binning({(*inputs)(starts), (*inputs)(members), 1, 1}, plan);
  runtime::Packer segments;
  for (const RowFormat format : {RowFormat{}, RowFormat{.atom = true}}) {
    // A GPU sorts more than about 5,000 keys with other kernels than fewer.
    const std::size_t rows = format.atom ? 777 : 5777;
    std::vector<std::uint32_t> words(rows * format.words());
    for (std::size_t at = 0; at < words.size(); at += format.words()) {
      const kernels::RandomBits bits = kernels::philox(1, at, 0, 0);
      const Tick tick = kPage * kernels::kPageTicks + bits.low % 499 * 2099;
      format.write({forecast_key(tick, static_cast<Outcome>(bits.high % 3))}, &words[at]);
    }
    const kernels::Shard shard = {
        format, rows, format.atom ? rows : rows - 77, [&](const auto& take) { take(words); }, {}};
    segments(worker->bin(shard, {kPage, 1}, {}));
  }
  return segments.take();
}

}  // namespace

std::optional<std::string> first_difference(const Results& first, const Results& second) {
  if (first.tables.size() != second.tables.size()) return "the tables are not the same ones";
  for (const auto& [name, table] : first.tables) {
    const Table& other = second.tables.at(name);
    if (table.rows() != other.rows()) {
      return fmt::format("{} has {} rows and not {}", name, table.rows(), other.rows());
    }
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      if (const auto text = column_difference(table.columns[column], other.columns[column])) {
        return fmt::format("{} of {}", *text, name);
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> first_difference(const kernels::Backend& backend,
                                            const kernels::Backend& reference, Checked checked) {
  if (binned_in_pieces(backend) != binned_in_pieces(reference)) return "its sorted sums differ";
  const CheckRows rows;
  const Forecasts arrays = {{"probability", rows.probability},
                            {"outcome", rows.outcome},
                            {"question", rows.question},
                            {"model", rows.model},
                            {"time", rows.time},
                            {"deadline", rows.deadline},
                            {"market", rows.market},
                            {"stake", rows.stake}};
  Plan by_cluster;
  by_cluster.sweep = "quantile:2..9,width:10:left,logit:7";
  by_cluster.replicates = 300;
  Plan by_row = by_cluster;
  by_row.input.cluster = "none";
  Plan summed_from_groups = by_cluster;
  summed_from_groups.input.decimals = 5;
  summed_from_groups.by = {"model"};
  Resources resources;
  resources.threads = 1;
  resources.memory = std::uint64_t{1} << 30;
  std::vector<Plan> plans;
  if (checked != Checked::by_row) plans.push_back(summed_from_groups);
  if (checked != Checked::by_cluster) plans.push_back(by_row);
  if (checked == Checked::everything) {
    Plan& deciding = plans.emplace_back(by_cluster);
    deciding.compare = "model";
    deciding.recalibrate = true;
    deciding.weight = "stake";
    deciding.baseline = "market";
    deciding.search = {"model", "market"};
    deciding.deadline = "deadline";
    deciding.as_of = "2030-01-01";
    deciding.monitor = true;
  }
  for (const Plan& plan : plans) {
    if (auto difference = first_difference(collect_tables(arrays, plan, resources, &backend),
                                           collect_tables(arrays, plan, resources, &reference))) {
      return difference;
    }
  }
  return std::nullopt;
}

}  // namespace calsweep::pipeline

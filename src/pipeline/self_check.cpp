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

/// Thousands of distinct forecasts in three pages, which take few launches.
struct CheckRows {
  std::vector<double> probability;
  std::vector<std::int8_t> outcome;
  std::vector<std::int64_t> question;

  CheckRows() {
    constexpr double kCentres[] = {0.0005, 0.3, 0.9};
    for (std::uint32_t row = 0; row < 6007; ++row) {
      const kernels::RandomBits bits = kernels::philox(0, row, 0, 0);
      const double jitter = row % 2 == 0 ? kernels::poisson::uniform(bits.low) * 1e-4 : 0;
      probability.push_back(kCentres[row % 3] + jitter);
      outcome.push_back(static_cast<std::int8_t>(
          row % 50 == 0
              ? -1
              : static_cast<int>(kernels::poisson::uniform(bits.high) < probability.back())));
      question.push_back(static_cast<std::int64_t>(bits.low % 37 * (bits.high % 29)));
    }
  }
};

/// What a sorter makes of keys and tallies that come in pieces. An archive would need millions of
/// rows to do this. Each piece is too long for the sort that one block of a GPU does alone.
runtime::Bytes sorted_in_pieces(const kernels::Backend& backend) {
  constexpr std::uint32_t kLong = 5003, kPositions = 999;
  const std::unique_ptr<kernels::Sorter> sorter = backend.sorter();
  runtime::Packer results;
  for (const std::uint32_t size : {kLong, 77U}) {
    std::vector<std::uint32_t> keys, positions;
    std::vector<std::uint64_t> wide_keys;
    std::vector<kernels::Tally> tallies;
    for (std::uint32_t at = 0; at < size; ++at) {
      const kernels::RandomBits bits = kernels::philox(1, at, size, 0);
      positions.push_back(bits.low % kPositions * 1049);
      tallies.push_back({bits.high % 5000, bits.high % 3, 1});
      keys.push_back(forecast_key(positions.back(), static_cast<Outcome>(bits.high % 3)));
      wide_keys.push_back(bits.low % kPositions * 0x9E37'79B9'7F4A'7C15);
    }
    sorter->add_keys(keys);
    sorter->add_tallies(positions, tallies);
    const auto [distinct, counts] = sorter->collapse(wide_keys);
    results(std::vector(distinct.begin(), distinct.end()),
            std::vector(counts.begin(), counts.end()));
  }
  std::vector<std::uint32_t> cuts = {0, 1, 500'000, 900'000};
  std::vector<kernels::Segment> segments;
  sorter->bin(cuts, 300 * kernels::kPageTicks, segments);
  results(segments);
  return results.take();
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
                                            const kernels::Backend& reference) {
  if (sorted_in_pieces(backend) != sorted_in_pieces(reference)) return "its sorted sums differ";
  const CheckRows rows;
  const Forecasts arrays = {{"probability", std::span<const double>(rows.probability)},
                            {"outcome", std::span<const std::int8_t>(rows.outcome)},
                            {"question", std::span<const std::int64_t>(rows.question)}};
  Plan plan;
  plan.sweep = "quantile:2..9,width:10:left";
  plan.replicates = 300;
  Resources resources;
  resources.threads = 1;
  resources.memory = std::uint64_t{1} << 30;
  for (const char* cluster : {"question", "none"}) {
    plan.input.cluster = cluster;
    if (auto difference = first_difference(collect_tables(arrays, plan, resources, &backend),
                                           collect_tables(arrays, plan, resources, &reference))) {
      return difference;
    }
  }
  return std::nullopt;
}

}  // namespace calsweep::pipeline

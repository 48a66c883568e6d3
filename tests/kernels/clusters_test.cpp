// The cluster table and the drivers of passes, each against its definition.
#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <random>

#include "kernels/backend.hpp"
#include "kernels/shared/row_runs.hpp"

namespace calsweep::test {
namespace {

using kernels::Exact;
using kernels::Quad;

TEST(ExactSum, KeepsSmallTermsBesideLargeOnesInAnyOrder) {
  std::vector<double> terms = {2, -2, 0x1p-78, 1.0 / 3, -1.0 / 3, 0x1.8p-51, -0x1p-52};
  std::mt19937 random(1);
  for (int order = 0; order < 20; ++order) {
    std::ranges::shuffle(terms, random);
    Exact<double> sum = {};
    Exact<Quad> sums = {};
    for (const double term : terms) {
      sum += kernels::exact(term);
      sums += kernels::exact(Quad::of(0, term, -term, 0));
    }
    EXPECT_EQ(sum.value(), 0x1p-51 + 0x1p-78);
    EXPECT_EQ(sums[1], sum.value());
    EXPECT_EQ(sums[2], -sum.value());
  }
}

TEST(Quad, HasThePortableLogarithmInEachLane) {
  for (int step = 1; step < 2000; ++step) {
    const Quad values = Quad::of(step * 1e-9, step / 1000.0, std::sqrt(0.5) + step * 1e-16, 1);
    for (std::size_t lane = 0; lane < 4; ++lane)
      EXPECT_EQ(kernels::log_of(values)[lane], portable_log(values[lane]));
  }
}

/// Sums the ticks of each cluster's rows under the parts `tick % 3` and `3 + tick % 5`, leaves the
/// latter out for events, and totals the squares of those sums.
struct SquaredSums {
  using Table = kernels::ClusterTable;
  struct Sums {
    std::uint64_t ticks;
    void operator+=(const Sums& more) { ticks += more.ticks; }
  };
  struct Item {
    ForecastKey key;
    std::uint32_t listings;
  };
  static constexpr std::uint32_t parts = 8;

  static Item item(const Table& table, std::uint32_t row) { return {table.columns.keys[row], 2}; }
  static void list(const Table&, Item own, std::uint32_t listing, const auto& take) {
    const Tick tick = tick_of(own.key);
    if (listing == 0) take(tick % 3, Sums{tick});
    if (listing == 1 && outcome_of(own.key) == Outcome::no) take(3 + tick % 5, Sums{tick});
  }
  static void finish(const Table& table, Sums sums, kernels::Group group, kernels::Totals totals) {
    totals.add(totals.counters[group.part], sums.ticks * sums.ticks * table.hashes[group.cluster]);
  }
};

constexpr RowFormat kFormat = {.cluster = true};

/// As runs of up to `longest` rows.
std::vector<std::uint32_t> stored(std::span<const Row> rows, std::uint32_t longest) {
  std::vector<std::uint32_t> words;
  for (std::size_t first = 0, end = 1; first < rows.size(); first = end++) {
    while (end < rows.size() && end - first < longest && rows[end].cluster == rows[first].cluster)
      ++end;
    const std::size_t at = words.size();
    words.resize(at + kernels::RowRun::words(kFormat, end - first));
    std::ranges::transform(
        rows.subspan(first, end - first),
        kernels::RowRun::write_head(rows[first].cluster, end - first, &words[at]), &Row::key);
  }
  return words;
}

template <class Device>
std::vector<std::uint64_t> totals_on(const kernels::Backend& backend,
                                     const std::vector<std::vector<Row>>& pieces) {
  const auto worker = backend.worker();
  const kernels::Totals totals = worker->start_round(SquaredSums::parts);
  kernels::DeviceTask<Device, SquaredSums> task(std::get<Device>(worker->processor()), {});
  for (const std::vector<Row>& rows : pieces) {
    const std::vector<std::uint32_t> words = stored(rows, 7);
    kernels::ClusterShard shard = {
        kFormat, {rows.size()}, [&](std::size_t, const auto& take) { take(words); }};
    if (&rows != &pieces.front())
      shard.piece = &rows == &pieces.back() ? kernels::Piece::last : kernels::Piece::open;
    task.run(worker->gather(shard, {}), totals);
  }
  const auto sums = worker->end_round(SquaredSums::parts);
  return {sums.data(), sums.data() + SquaredSums::parts};
}

TEST(Passes, SumClustersOfEverySizeWholeAndInPieces) {
  std::mt19937_64 random(1);
  // Whole clusters around the sizes of a window and of a join of windows, and then one in pieces.
  std::vector<std::vector<Row>> pieces(4);
  const auto add_rows = [&](std::vector<Row>& rows, std::uint64_t cluster, std::size_t size) {
    while (size-- > 0)
      rows.push_back({forecast_key(random() % 1000, Outcome(random() % 2)), 0, cluster});
  };
  for (const std::size_t size : {1, 1, 2, 15, 16, 17, 48, 511, 1537, 1, 60'000})
    add_rows(pieces[0], random(), size);
  add_rows(pieces[0], 0, 9);
  std::shuffle(pieces[0].begin(), pieces[0].begin() + 5000, random);
  for (const std::size_t piece : {1, 2, 3}) add_rows(pieces[piece], 77, piece == 2 ? 1 : 700);

  std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint64_t> sums;
  for (const std::vector<Row>& rows : pieces) {
    for (const Row& row : rows) {
      sums[{row.cluster, tick_of(row.key) % 3}] += tick_of(row.key);
      if (row.key % 2 == 0) sums[{row.cluster, 3 + tick_of(row.key) % 5}] += tick_of(row.key);
    }
  }
  std::vector<std::uint64_t> expected(SquaredSums::parts);
  for (const auto& [group, ticks] : sums) expected[group.second] += ticks * ticks * group.first;
  EXPECT_EQ(totals_on<kernels::OneThread>(*kernels::cpu_backend(), pieces), expected);
  EXPECT_EQ(totals_on<kernels::SerialGrid>(*kernels::serial_grid_backend(1 << 28), pieces),
            expected);
}

}  // namespace
}  // namespace calsweep::test

// Every rank runs these tests at once. None may return early, or the others would wait.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "apps/mpi/mpi_team.hpp"
#include "pipeline/run_engine.hpp"
#include "results/files/csv.hpp"
#include "tests/engine/sample.hpp"

namespace calsweep {
namespace {

using namespace apps;
using namespace kernels;
using namespace pipeline;
using namespace results;
using namespace runtime;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t kTinyPieces = 24;

Bytes letter(int from, int to) {
  Bytes text(static_cast<std::size_t>(from * 50 + to * 7), '\0');
  std::iota(text.begin(), text.end(), static_cast<char>(from + 3 * to));
  return text;
}

TEST(MpiTeam, ExchangesAndGathersMessagesOfManyPiecesOrNone) {
  MpiTeam team(kTinyPieces);
  std::vector<Bytes> sent(team.size());
  std::uint64_t bytes = 0;
  for (int to = 0; to < team.size(); ++to) {
    sent[to] = letter(team.rank(), to);
    if (to != team.rank()) bytes += sent[to].size();
  }
  const std::vector<Bytes> received = team.exchange(sent);
  EXPECT_EQ(team.bytes_sent(), bytes);
  const std::vector<Bytes> gathered = team.gather(letter(team.rank(), 0));
  for (int from = 0; from < team.size(); ++from) {
    EXPECT_EQ(received[from], letter(from, team.rank()));
    EXPECT_EQ(gathered[from], letter(from, 0));
  }
}

TEST(MpiTeam, SumsAndFillsShares) {
  MpiTeam team(kTinyPieces);
  constexpr std::int64_t kShare = 10;
  const std::int64_t ranks = team.size();
  std::vector<std::int64_t> values(kShare * ranks);
  std::iota(values.begin(), values.end(), -1000 * team.rank());
  std::vector<std::int64_t> expected(values.size());
  for (std::int64_t at = 0; at < kShare * ranks; ++at) {
    expected[at] = ranks * at - 500 * ranks * (ranks - 1);
  }

  std::vector<std::int64_t> filled(values.size());
  std::ranges::copy(team.sum_shares(values), filled.begin() + team.rank() * kShare);
  team.fill_shares(std::as_writable_bytes(std::span(filled)));
  EXPECT_EQ(filled, expected);
  team.sum_counters(values);
  EXPECT_EQ(values, expected);
}

TEST(MpiTeam, SendsAMessagePastFourGibibytes) {
  if (std::getenv("CALSWEEP_HUGE_TESTS") == nullptr) {
    GTEST_SKIP() << "It needs 9 GiB of memory. Set CALSWEEP_HUGE_TESTS=1.";
  }
  MpiTeam team;
  constexpr std::size_t kBytes = (std::size_t{4} << 30) + 5;
  std::vector<Bytes> sent(team.size());
  if (team.rank() == 0) sent[1].assign(kBytes, 'x').back() = 'y';
  const Bytes received = std::move(team.exchange(std::move(sent))[0]);
  EXPECT_EQ(received.size(), team.rank() == 1 ? kBytes : 0);
  EXPECT_EQ(received.find_first_not_of('x'), received.size() - 1);
}

TEST(MpiTeam, KnowsItsPlaceOnTheHost) {
  const MpiTeam team;
  EXPECT_EQ(team.local_size(), team.size());
  EXPECT_EQ(team.local_rank(), team.rank());
}

TEST(MpiTeam, CountsTheRanksThatShareItsCpus) {
  cpu_set_t granted;
  sched_getaffinity(0, sizeof granted, &granted);
  MpiTeam before;
  const auto masks = before.gather_values(granted);
  if (CPU_COUNT(masks.data()) < 2 || !CPU_EQUAL(masks.data(), &masks[1])) {
    GTEST_SKIP() << "It needs unbound ranks on two CPUs.";
  }
  // Rank 0 takes the first CPU, and the others the rest.
  int first = 0;
  while (!CPU_ISSET(first, &granted)) ++first;
  cpu_set_t own = {};
  CPU_SET(first, &own);
  if (before.rank() > 0) CPU_XOR(&own, &own, &granted);
  sched_setaffinity(0, sizeof own, &own);
  EXPECT_EQ(before.ranks_on_these_cpus(), before.size());
  EXPECT_EQ(MpiTeam().ranks_on_these_cpus(), before.rank() == 0 ? 1 : before.size() - 1);
  sched_setaffinity(0, sizeof granted, &granted);
}

TEST(MpiTeam, AnErrorBeforeAnyCallOrAfterTheLastReachesEveryRank) {
  MpiTeam team;
  std::vector<std::int64_t> values(team.size());
  const std::vector<std::function<void()>> calls = {
      [&] { team.gather("x"); },
      [&] { team.exchange(std::vector<Bytes>(team.size())); },
      [&] { team.sum_counters(values); },
      [&] { team.sum_shares(values); },
      [&] { team.fill_shares(std::as_writable_bytes(std::span(values))); },
      [] {}};
  for (std::size_t failing = 0; failing < calls.size(); ++failing) {
    const auto work = [&] {
      for (std::size_t at = 0; at < calls.size(); ++at) {
        if (at == failing && team.rank() == 1) throw InputError("wrong");
        calls[at]();
      }
    };
    EXPECT_THAT([&] { team.together(work); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("wrong"), HasSubstr("rank 1"))));
  }
}

TEST(MpiTeam, AnErrorAlarmsBusyRanksAndOutranksTheirStop) {
  MpiTeam team;
  const auto work = [&] {
    if (team.rank() == team.size() - 1) throw std::bad_alloc();
    while (!team.alarmed()) usleep(1000);
    throw StoppedEarly("stopped");
  };
  EXPECT_THAT([&] { team.together(work); }, ThrowsMessage<MachineError>(HasSubstr("memory")));
  EXPECT_FALSE(team.alarmed());
}

std::map<std::string, std::string> study(const Resources& resources, Team& team,
                                         const Backend& backend) {
  Plan plan;
  plan.replicates = 600;
  plan.sweep = "quantile:4..6";
  plan.by = {"model"};
  plan.compare = "model";
  const std::vector<std::filesystem::path> files = {CALSWEEP_SOURCE_DIR "/data/synthetic_study.h5"};
  std::map<std::string, std::string> tables;
  CsvFormatter csv(1);
  const RowSink sink = [&](const TablePiece& piece) {
    std::string& table = tables[std::string(piece.table_name())];
    csv.format(piece, [&](std::string_view text) { table += text; });
  };
  run_engine(files, plan, resources, sink, team, &backend);
  return tables;
}

TEST(MpiTeam, RanksWithOtherDevicesThreadsAndMemoryGiveTheSameTables) {
  MpiTeam team;
  Resources resources;
  resources.threads = 1 + team.rank();
  resources.memory = (std::uint64_t{200} << 20) * (team.size() - team.rank());
  const auto backend = team.rank() == 1 ? serial_grid_backend(16 << 20) : cpu_backend();
  std::map<std::string, std::string> tables;
  team.together([&] { tables = study(resources, team, *backend); });
  if (team.rank() > 0) return;
  Team alone;
  EXPECT_FALSE(tables["comparisons"].empty());
  EXPECT_TRUE(tables == study({}, alone, *cpu_backend()));
}

TEST(MpiTeam, EntriesThatRanksShareOrSplitGiveTheSameReplicates) {
  // The first has far fewer entries than totals in all its tiles, and the second far more.
  for (const test::Sample& sample :
       {test::random_sample(3000, 40, 1e6, 1), test::random_sample(30'000, 9000, 5, 2)}) {
    Plan plan;
    plan.replicates = 600;
    plan.by = {"model"};
    const auto tables_of = [&](Team& team, const Backend& backend) {
      std::map<std::string_view, std::string> text;
      CsvFormatter csv(1);
      const auto sink = [&](const TablePiece& piece) {
        csv.format(piece, [&](std::string_view part) { text[piece.table_name()] += part; });
      };
      pipeline::run_engine(sample.arrays(), plan, test::one_thread(), sink, team, &backend);
      return text;
    };
    MpiTeam team;
    const auto backend = team.rank() == 1 ? serial_grid_backend(64 << 20) : cpu_backend();
    std::map<std::string_view, std::string> tables;
    team.together([&] { tables = tables_of(team, *backend); });
    Team alone;
    if (team.rank() == 0) {
      for (const auto& [name, text] : tables_of(alone, *cpu_backend()))
        EXPECT_TRUE(tables[name] == text) << name;
    }
  }
}

}  // namespace
}  // namespace calsweep

int main(int argc, char** argv) {
  const calsweep::apps::MpiSession session;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

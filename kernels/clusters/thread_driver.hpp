// Runs a pass on one CPU thread. It walks the table once, with one Sums for each part, and finishes
// those that a cluster has touched when that cluster ends.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "kernels/clusters/host_devices.hpp"
#include "kernels/clusters/pass.hpp"

namespace calsweep::kernels {

template <class Pass>
class ThreadDriver {
 public:
  using Table = typename Pass::Table;
  using Sums = SumsOf<Pass>;

  explicit ThreadDriver(OneThread& /*device*/) {}

  void run(const Pass& pass, const Table& table, Totals totals) {
    in_vectors([&] { walk(pass, table, totals); });
  }

 private:
  /// Copies of the pass and the table are known not to change when a total does.
  void walk(const Pass pass, const Table table, Totals totals) {
    const auto for_each_listing = [&](std::uint32_t at, const auto& take) {
      const auto item = pass.item(table, at);
      const auto list_all = [&] {
        for (std::uint32_t listing = 0; listing < item.listings; ++listing)
          pass.list(table, item, listing, take);
      };
      // An item with `is_simple` gets a copy of the loop in which the compiler knows that.
      if constexpr (requires { item.is_simple; }) {
        if (item.is_simple) return list_all();
      }
      list_all();
    };
    if constexpr (!HasSums<Pass>) {
      for (std::uint32_t at = 0; at < table.size; ++at) {
        for_each_listing(at, [&](std::uint32_t part, const auto& terms) {
          pass.finish(table, terms, {table.cluster(at), part}, totals);
        });
      }
    } else {
      const bool stand_alone = listings_stand_alone(pass, table);
      if (!stand_alone && open_.touched.empty()) open_.make_room(pass.parts);
      Sums* const sums = open_.sums.data();
      Flag* const is_touched = open_.is_touched.data();
      std::uint32_t* const touched = open_.touched.data();
      std::uint32_t touches = open_.touches;
      const auto finish_cluster = [&](std::uint32_t cluster) {
        for (const std::uint32_t part : std::span(touched, std::exchange(touches, 0))) {
          pass.finish(table, sums[part], {cluster, part}, totals);
          clear(sums[part]);
          is_touched[part] = Flag::no;
        }
      };
      for (std::uint32_t at = 0; at < table.size;) {
        const std::uint32_t cluster = table.cluster(at);
        if (stand_alone || (table.piece == Piece::whole && has_lone_listings(pass, table, at))) {
          do {
            for_each_listing(at, [&](std::uint32_t part, const auto& terms) {
              Sums own = {};
              own += terms;
              pass.finish(table, own, {cluster, part}, totals);
            });
          } while (++at < table.size && table.cluster(at) == cluster);
          continue;
        }
        do {
          for_each_listing(at, [&](std::uint32_t part, const auto& terms) {
            touched[touches] = part;
            touches += std::exchange(is_touched[part], Flag::yes) == Flag::no ? 1 : 0;
            sums[part] += terms;
          });
        } while (++at < table.size && table.cluster(at) == cluster);
        if (table.piece == Piece::whole) finish_cluster(cluster);
      }
      if (table.piece == Piece::last) finish_cluster(0);
      open_.touches = touches;
    }
  }

  /// Compilers clear more than a few words with an instruction that is slow to start.
  static void clear(Sums& sums) {
    if constexpr (sizeof(Sums) % sizeof(Counts) == 0) {
      const Counts zeros = {};
      CALSWEEP_UNROLL
      for (std::size_t at = 0; at < sizeof(Sums); at += sizeof(Counts))
        std::memcpy(reinterpret_cast<std::byte*>(&sums) + at, &zeros, sizeof zeros);
    } else {
      sums = Sums();
    }
  }

  /// Whether no part comes twice in the cluster that starts there, so that its sums need not be
  /// kept. That holds for a cluster of one item, and a pass may know of others.
  static bool has_lone_listings(const Pass& pass, const Table& table, std::uint32_t first) {
    if constexpr (requires { pass.has_lone_listings(table, first); }) {
      return pass.has_lone_listings(table, first);
    }
    return first + 1 == table.size || table.cluster(first + 1) != table.cluster(first);
  }

  /// Unlike a plain byte, it cannot be part of anything else that the loop reads.
  enum class Flag : std::uint8_t { no, yes };

  /// The sums of the cluster that is being walked. They last from one piece to the next.
  struct Open {
    runtime::HostArray<Sums> sums;
    std::vector<Flag> is_touched;
    std::vector<std::uint32_t> touched;
    std::uint32_t touches = 0;

    void make_room(std::uint32_t parts) {
      sums.zeros(parts);
      is_touched.resize(parts);
      touched.resize(parts + 1);
    }
  } open_;
};

}  // namespace calsweep::kernels

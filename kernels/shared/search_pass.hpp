// Sums for every subgroup: each value of a searched column, and each pair of values from two.
#pragma once

#include "kernels/shared/cluster_rows.hpp"

namespace calsweep::kernels {

inline constexpr std::uint32_t kMostSearchColumns = 8;

/// Sums of some rows' masses: alone, times y - p, and times the root of p (1 - p).
struct SubgroupSums {
  std::int64_t mass = 0, residual = 0, spread = 0;

  CALSWEEP_HOST_DEVICE void operator+=(const SubgroupSums& more) {
    mass += more.mass;
    residual += more.residual;
    spread += more.spread;
  }
};

struct SubgroupCounts {
  enum Sum : std::uint8_t {
    kRows,
    kMass,
    kEvents,
    kResidual,
    kRowVariance,  ///< This and the products are in SearchPass::per_square.
    kClusters,
    kResidualSquares,  ///< These are products of a cluster's SubgroupSums.
    kSpreadSquares,
    kResidualTimesMass,
    kMassSquares,
    kSums
  };
  std::uint64_t of[kSums];

  CALSWEEP_HOST_DEVICE void add_sums(const SubgroupCounts& more, std::size_t first = 0,
                                     std::size_t end = kSums) {
    CALSWEEP_LANES
    for (std::size_t at = first; at < end; ++at) add(of[at], more.of[at]);
  }
};

/// The subgroups of two columns, or of one taken twice. Their numbers follow one another.
struct Family {
  std::uint32_t first, first_shift, second_shift, second_values;
  std::uint32_t columns;  ///< A bit for each of the two.
};

struct SearchPass {
  const Family* families;  ///< Those of the columns a <= b are at b (b + 1) / 2 + a.
  std::uint32_t columns, bits;
  double heaviness;  ///< A power of two that brings a slice's masses up to kMassBits.
  double per_square;

  CALSWEEP_HOST_DEVICE void operator()(const ClusterRows& cluster, std::uint64_t* counters) const {
    auto* subgroups = reinterpret_cast<SubgroupCounts*>(counters);
    const std::uint64_t any_marks = cluster.any().row.marks;
    SubgroupCounts whole = {};
    SubgroupSums sums;
    std::uint64_t differences = 0;
    cluster.for_each([&](const LinkedRow& linked) {
      const SubgroupSums own = sums_of(linked);
      const SubgroupCounts counts = row_counts(linked, own);
      for (std::size_t at = 0; at < SubgroupCounts::kClusters; ++at) whole.of[at] += counts.of[at];
      sums += own;
      differences |= linked.row.marks ^ any_marks;
    });
    set_products(whole, sums, sums, 0.5);
    whole.of[SubgroupCounts::kClusters] = 1;
    const std::uint32_t varying = columns_set_in(differences);
    for (std::uint32_t at = 0; at < family_count(); ++at) {
      if ((families[at].columns & varying) == 0)
        subgroups[subgroup_of(families[at], any_marks)].add_sums(whole);
    }
    if (varying == 0) return;
    const auto rows = static_cast<std::uint32_t>(whole.of[SubgroupCounts::kRows]);
    if (rows <= kFewRows) return add_by_pairs(cluster, varying, subgroups);
    add_by_tables(cluster, 2 * rows, varying, subgroups);
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t family_count() const {
    return columns * (columns + 1) / 2;
  }

 private:
  static constexpr std::uint32_t kFewRows = 32;

  struct Slot {
    std::uint64_t subgroup_plus_one;
    SubgroupSums sums;
  };
  static_assert(2 * sizeof(Slot) <= 8 * ClusterRows::kScratchWords);

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t value_of(std::uint64_t marks,
                                                            std::uint32_t shift) const {
    return static_cast<std::uint32_t>(marks >> shift) & ((1U << bits) - 1);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t subgroup_of(const Family& family,
                                                               std::uint64_t marks) const {
    return family.first + value_of(marks, family.first_shift) * family.second_values +
           value_of(marks, family.second_shift);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t columns_set_in(std::uint64_t marks) const {
    std::uint32_t set = 0;
    for (std::uint32_t column = 0; column < columns; ++column)
      set |= (value_of(marks, column * bits) != 0 ? 1U : 0U) << column;
    return set;
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE SubgroupSums sums_of(const LinkedRow& linked) const {
    const double mass = static_cast<double>(static_cast<std::int64_t>(linked.mass)) * heaviness;
    const double p = static_cast<std::int32_t>(tick_of(linked.row.key)) / 1e9;
    return {static_cast<std::int64_t>(mass),
            static_cast<std::int64_t>(mass * ((linked.row.key & 1U) - p)),
            static_cast<std::int64_t>(mass * sqrt(p * (1 - p)))};
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t product(std::int64_t one, std::int64_t other,
                                                           double times) const {
    return nearest_counter(static_cast<double>(one) * static_cast<double>(other) *
                           (times * per_square));
  }
  /// Up to kRowVariance.
  [[nodiscard]] CALSWEEP_HOST_DEVICE SubgroupCounts row_counts(const LinkedRow& linked,
                                                               const SubgroupSums& own) const {
    const auto mass = static_cast<std::uint64_t>(own.mass);
    return {{1, mass, mass * (linked.row.key & 1U), static_cast<std::uint64_t>(own.residual),
             product(own.spread, own.spread, 1)}};
  }
  /// The products of `one` and `other`, taken both ways round, `times` times.
  CALSWEEP_HOST_DEVICE void set_products(SubgroupCounts& counts, const SubgroupSums& one,
                                         const SubgroupSums& other, double times) const {
    counts.of[SubgroupCounts::kResidualSquares] = product(one.residual, other.residual, 2 * times);
    counts.of[SubgroupCounts::kSpreadSquares] = product(one.spread, other.spread, 2 * times);
    counts.of[SubgroupCounts::kMassSquares] = product(one.mass, other.mass, 2 * times);
    counts.of[SubgroupCounts::kResidualTimesMass] =
        product(one.residual, other.mass, times) + product(other.residual, one.mass, times);
  }

  /// Each row counts as a cluster, and each two in one subgroup then add their products and count
  /// as one.
  CALSWEEP_HOST_DEVICE void add_by_pairs(const ClusterRows& cluster, std::uint32_t varying,
                                         SubgroupCounts* subgroups) const {
    SubgroupSums sums[kFewRows];
    std::uint64_t marks[kFewRows];
    std::uint32_t seen = 0;
    // The lowest and the highest bits of the varying columns, which show at once if none is 0.
    std::uint64_t ones = 0;
    for (std::uint32_t column = 0; column < columns; ++column)
      ones |= std::uint64_t{varying >> column & 1U} << (column * bits);
    const std::uint64_t varying_tops = ones << (bits - 1);
    cluster.for_each([&](const LinkedRow& linked) {
      const SubgroupSums own = sums[seen] = sums_of(linked);
      const std::uint64_t own_marks = marks[seen] = linked.row.marks;
      std::uint64_t met = 0;  // A bit for each family in which an earlier row shares its subgroup.
      for (std::uint32_t earlier = 0; earlier < seen; ++earlier) {
        const std::uint64_t differing = marks[earlier] ^ own_marks;
        if (((differing - ones) & ~differing & varying_tops) == 0) continue;
        const std::uint32_t equal = ~columns_set_in(differing) & ((1U << columns) - 1);
        SubgroupCounts products;
        set_products(products, own, sums[earlier], 1);
        for (std::uint32_t seconds = equal; seconds != 0; seconds &= seconds - 1) {
          const std::uint32_t second = lowest_bit(seconds);
          std::uint32_t firsts =
              equal & ((2U << second) - 1) & ((varying >> second & 1U) != 0 ? ~0U : varying);
          for (; firsts != 0; firsts &= firsts - 1) {
            const std::uint32_t family = second * (second + 1) / 2 + lowest_bit(firsts);
            SubgroupCounts& subgroup = subgroups[subgroup_of(families[family], own_marks)];
            subgroup.add_sums(products, SubgroupCounts::kResidualSquares);
            add(subgroup.of[SubgroupCounts::kClusters], (met >> family & 1U) - 1);
            met |= std::uint64_t{1} << family;
          }
        }
      }
      SubgroupCounts counts = row_counts(linked, own);
      set_products(counts, own, own, 0.5);
      counts.of[SubgroupCounts::kClusters] = 1;
      for (std::uint32_t at = 0; at < family_count(); ++at) {
        if ((families[at].columns & varying) == 0) continue;
        subgroups[subgroup_of(families[at], own_marks)].add_sums(counts);
      }
      ++seen;
    });
  }

  /// For each family in turn, a hash table gathers the cluster's sums in each subgroup.
  CALSWEEP_HOST_DEVICE void add_by_tables(const ClusterRows& cluster, std::uint32_t size,
                                          std::uint32_t varying, SubgroupCounts* subgroups) const {
    Slot* slots = cluster.take_scratch<Slot>(size);
    for (std::uint32_t at = 0; at < family_count(); ++at) {
      const Family family = families[at];
      if ((family.columns & varying) == 0) continue;
      std::uint32_t end = 0;
      cluster.for_each([&](const LinkedRow& linked) {
        const std::uint32_t subgroup = subgroup_of(family, linked.row.marks);
        std::uint32_t place = (subgroup - family.first) % size;
        while (slots[place].subgroup_plus_one != 0 &&
               slots[place].subgroup_plus_one != subgroup + 1)
          place = place + 1 < size ? place + 1 : 0;
        const SubgroupSums own = sums_of(linked);
        slots[place].subgroup_plus_one = subgroup + 1;
        slots[place].sums += own;
        subgroups[subgroup].add_sums(row_counts(linked, own), 0, SubgroupCounts::kClusters);
        end = place < end ? end : place + 1;
      });
      for (Slot* slot = slots; slot != slots + end; *slot++ = {}) {
        if (slot->subgroup_plus_one == 0) continue;
        SubgroupCounts counts;
        counts.of[SubgroupCounts::kClusters] = 1;
        set_products(counts, slot->sums, slot->sums, 0.5);
        subgroups[slot->subgroup_plus_one - 1].add_sums(counts, SubgroupCounts::kClusters);
      }
    }
  }
};

}  // namespace calsweep::kernels

// Makes the table of sides: lists each row in the slices that are compared, sorts each question's,
// and pools them.
#pragma once

#include "analyses/compare/side_table.hpp"
#include "analyses/time/over_time.hpp"

namespace calsweep::analyses {

struct SideLists {
  kernels::SliceMap compared;
  const PairSlice* slices;
  const std::uint32_t* side_of_atom;
  const std::uint8_t* numbers_of_sides;  ///< [slice][side of the catalog]
  std::uint32_t catalog_sides;
  engine::CellMap cells;
  const std::uint32_t* bin_of_cell;
  ForecastTable forecasts;
  bool by_day;
  TimeGrid time_grid;
};

struct CountSlicesOfRow {
  kernels::ClusterTable table;
  CALSWEEP_HOST_DEVICE std::uint32_t operator()(std::uint32_t row) const {
    return table.slices_of(row).size;
  }
};

/// A thread for each row.
struct ListRows {
  kernels::ClusterTable table;
  SideLists lists;
  const std::uint64_t* listed_before;
  ListedRow* listed;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t row) const {
    const Time time = table.time(row);
    const std::uint64_t day =
        time == kNoTime ? 0 : (time + (kTimeInDay << (ListedRow::kDayBits - 1))) / kTimeInDay;
    const kernels::RowInSlices own(table, row);
    for (std::uint32_t listing = 0; listing < own.listings; ++listing) {
      const std::uint64_t slice = own.slice(table, listing);
      const std::uint8_t side =
          lists.numbers_of_sides[slice * lists.catalog_sides + lists.side_of_atom[table.atom(row)]];
      listed[listed_before[row] + listing] = {
          (slice << ListedRow::kSideBits | side) << ListedRow::kDayBits | day,
          table.columns.keys[row], row};
    }
  }
};

/// A grid orders the listed rows by two stable sorts. A thread for each row does one of the steps.
struct OrderRows {
  enum class Step : std::uint8_t { by_day_and_key, by_question_and_side, move };

  Step step;
  const std::uint32_t* question_of;
  int slice_and_side_bits;
  const ListedRow* listed;
  std::uint64_t *order, *keys;
  ListedRow* sorted;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    if (step == Step::by_day_and_key) order[at] = at;
    const ListedRow own = listed[order[at]];
    if (step == Step::move) sorted[at] = own;
    keys[at] = step == Step::by_day_and_key
                   ? std::uint64_t{own.day()} << 32 | own.key
                   : std::uint64_t{question_of[own.row]} << slice_and_side_bits |
                         own.place >> ListedRow::kDayBits;
  }
};

struct RowDiffers {
  const std::uint32_t* question_of;
  const ListedRow* sorted;

  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    const ListedRow &own = sorted[at], &last = sorted[at - 1];
    return own.place != last.place || own.key != last.key ||
           question_of[own.row] != question_of[last.row];
  }
};

struct JoinEqualRows {
  struct Sums {
    std::uint64_t mass;
    std::int64_t seconds_left;
    Moment moment;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      mass += more.mass;
      seconds_left += more.seconds_left;
      moment += more.moment;
    }
  };

  kernels::ClusterTable table;
  SideLists lists;
  const ListedRow* sorted;
  kernels::Runs runs;
  EqualRows* joined;

  CALSWEEP_HOST_DEVICE void add(Sums& sums, std::uint32_t at) const {
    const std::uint32_t row = sorted[at].row;
    const Time time = table.time(row);
    const Time end = table.columns.deadlines != nullptr ? table.columns.deadlines[row] : 0;
    sums += Sums{table.mass_in(sorted[at].slice(), row),
                 time != kNoTime ? (end - time) / 1'000'000 : 0, Moment::of(table, row)};
  }
  CALSWEEP_HOST_DEVICE void finish(const Sums& sums, std::uint32_t run) const {
    const ListedRow first = sorted[runs[run].first];
    const PairSlice& slice = lists.slices[first.slice()];
    const std::uint32_t cell = lists.cells.total_of(first.slice(), first.key) / 2;
    const double mass = kernels::as_double(sums.mass);
    joined[run] = {first,
                   mass,
                   mass * slice.weight_of_mass * residual_ticks(first.key),
                   runs[run].size,
                   cell - slice.first_cell,
                   slice.first_bin_of(first.side(), lists.bin_of_cell[cell]),
                   table.cluster(first.row),
                   table.question_of[first.row],
                   lists.time_grid.is_on() ? lists.time_grid.cell_of(sums.moment) : 0,
                   sums.seconds_left};
  }
};

/// Whether two neighbours differ in their question, or in their place above its lowest bits.
struct PlaceDiffers {
  const EqualRows* equal_rows;
  int ignored_bits;
  const std::uint32_t* firsts;  ///< If the neighbours are runs of EqualRows.

  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    const EqualRows* own = equal_rows + (firsts != nullptr ? firsts[at] : at);
    return own->question != own[-1].question ||
           (own->first.place ^ own[-1].first.place) >> ignored_bits != 0;
  }
};

/// A pool's mean is its first forecast plus the mean of the differences from that. So a pool of
/// equal forecasts has just their scores.
struct PoolRows {
  struct Sums {
    kernels::Exact<kernels::Quad> scores, others;  ///< The residual, the deviation and the mass.
    std::uint64_t rows;
    std::int64_t seconds_left;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      scores += more.scores;
      others += more.others;
      rows += more.rows;
      seconds_left += more.seconds_left;
    }
  };

  SideLists lists;
  const EqualRows* equal_rows;
  kernels::Runs runs, days;
  Pool* pools;

  CALSWEEP_HOST_DEVICE void add(Sums& sums, std::uint32_t at) const {
    const std::uint32_t first = runs.firsts[runs.run_of[at]];
    if (at == first) return;
    const EqualRows& own = equal_rows[at];
    const Forecast more = lists.forecasts[own.first.key];
    const Forecast base = lists.forecasts[equal_rows[first].first.key];
    const double share = own.mass * lists.slices[own.first.slice()].units.per_mass;
    sums += Sums{kernels::exact((more.scores - base.scores) * share),
                 kernels::exact(kernels::Quad::of(more.residual - base.residual,
                                                  more.deviation - base.deviation, 1, 0) *
                                share),
                 own.rows, own.seconds_left};
  }
  CALSWEEP_HOST_DEVICE void finish(const Sums& sums, std::uint32_t run) const {
    const kernels::IndexRange own = runs[run];
    const EqualRows& first = equal_rows[own.first];
    Pool pool = {lists.forecasts[first.first.key],
                 first.mass,
                 first.rows + static_cast<std::uint32_t>(sums.rows),
                 own.first,
                 first.first.day(),
                 first.first.side(),
                 first.first_bin,
                 days.run_of[own.end() - 1] - days.run_of[own.first] + 1,
                 static_cast<double>(first.seconds_left + sums.seconds_left)};
    if (pool.rows > 1) pool.seconds_left /= pool.rows;
    if (own.size > 1) {
      const double per_mass = lists.slices[first.first.slice()].units.per_mass;
      pool.mass += sums.others[2] / per_mass;
      const double share = pool.mass * per_mass;
      pool.mean.scores += sums.scores.values() / share;
      pool.mean.residual += sums.others[0] / share;
      pool.mean.deviation += sums.others[1] / share;
    }
    pools[run] = pool;
  }
};

/// A thread for each meeting.
struct FindEvenMeetings {
  kernels::Runs sides, meetings;
  const Pool* pools;
  bool *is_even, *is_at_once;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t meeting) const {
    const kernels::IndexRange own = meetings[meeting];
    bool even = sides.firsts[own.end()] - sides.firsts[own.first] == own.size;
    bool at_once = true;
    const Pool& first = pools[own.first];
    for (std::uint32_t at = own.first + 1; at < own.end(); ++at) {
      even &= pools[at].rows == first.rows && pools[at].mass == first.mass;
      at_once &= pools[at].seconds_left == first.seconds_left;
    }
    is_even[meeting] = even;
    is_at_once[meeting] = at_once;
  }
};

/// The round must keep questions whole.
struct MakeSides {
  using Table = kernels::ClusterTable;
  using Made = SideTable;
  static constexpr std::uint64_t kBytesInListing =
      2 * sizeof(ListedRow) + sizeof(EqualRows) + 2 * sizeof(Pool) + 40;

  SideLists lists;

  static kernels::Footprint footprint() { return {0, kBytesInListing, sizeof(PoolRows::Sums)}; }

  template <class Device>
  class On {
   public:
    explicit On(Device& device) : device_(device) {}

    SideTable run(const MakeSides& step, Table table, kernels::Totals /*totals*/) {
      const SideLists& lists = step.lists;
      table.slices = lists.compared;
      const std::uint64_t* before =
          kernels::counts_before(device_, table.size, CountSlicesOfRow{table}, listed_before_);
      const std::uint32_t size = kernels::whole_count(device_, before, table.size);
      ListedRow* listed = device_.room(listed_, size);
      device_.for_each(table.size, ListRows{table, lists, before, listed});
      const ListedRow* sorted = sort(table, listed, size);

      const kernels::Runs equal = equal_.find(device_, size, RowDiffers{table.question_of, sorted});
      EqualRows* joined = device_.room(equal_rows_, equal.count);
      reduce_runs(device_, equal, JoinEqualRows{table, lists, sorted, equal, joined});
      const kernels::Runs days = days_.find(device_, equal.count, PlaceDiffers{joined, 0, nullptr});
      const kernels::Runs sides =
          sides_.find(device_, equal.count, PlaceDiffers{joined, ListedRow::kDayBits, nullptr});
      const kernels::Runs meetings = meetings_.find(
          device_, sides.count,
          PlaceDiffers{joined, ListedRow::kDayBits + ListedRow::kSideBits, sides.firsts});
      const auto pooled = [&](kernels::Runs runs, auto& array) {
        Pool* pools = device_.room(array, runs.count);
        reduce_runs(device_, runs, PoolRows{lists, joined, runs, days, pools});
        return pools;
      };
      const Pool* side_pools = pooled(sides, side_pools_);
      const Pool* day_pools = days.count == sides.count ? side_pools : pooled(days, day_pools_);
      bool* is_even = device_.room(is_even_, meetings.count);
      bool* is_at_once = device_.room(is_at_once_, meetings.count);
      device_.for_each(meetings.count,
                       FindEvenMeetings{sides, meetings, side_pools, is_even, is_at_once});
      return {equal.count,  table.hashes, table.piece,
              lists.slices, lists.by_day, table.question_of == table.cluster_of,
              joined,       days,         sides,
              meetings,     day_pools,    side_pools,
              is_even,      is_at_once};
    }

   private:
    /// A question's rows are already together.
    const ListedRow* sort(const Table& table, ListedRow* listed, std::uint32_t size) {
      if constexpr (kernels::IsGrid<Device>) {
        kernels::ArrayOn<Device, std::uint64_t> order, keys;
        const int place_bits =
            ListedRow::kSideBits + static_cast<int>(std::bit_width(table.slices.slices));
        OrderRows own = {OrderRows::Step::by_day_and_key,
                         table.question_of,
                         place_bits,
                         listed,
                         device_.room(order, size),
                         device_.room(keys, size),
                         device_.room(sorted_, size)};
        device_.for_each(size, own);
        device_.sort_pairs(own.keys, own.order, size,
                           32 + (table.columns.times != nullptr ? ListedRow::kDayBits : 0));
        own.step = OrderRows::Step::by_question_and_side;
        device_.for_each(size, own);
        device_.sort_pairs(own.keys, own.order, size,
                           place_bits + static_cast<int>(std::bit_width(table.size)));
        own.step = OrderRows::Step::move;
        device_.for_each(size, own);
        return own.sorted;
      } else {
        sort_each_question(table.question_of, {listed, size});
        return listed;
      }
    }

    template <class T>
    using Array = kernels::ArrayOn<Device, T>;

    Device& device_;
    Array<std::uint64_t> listed_before_;
    Array<ListedRow> listed_, sorted_;
    Array<EqualRows> equal_rows_;
    Array<Pool> day_pools_, side_pools_;
    Array<bool> is_even_, is_at_once_;
    kernels::RunFinder<Device> equal_, days_, sides_, meetings_;
  };

  /// On one CPU thread: by place, and then by key.
  static void sort_each_question(const std::uint32_t* question_of, std::span<ListedRow> listed);
};

}  // namespace calsweep::analyses

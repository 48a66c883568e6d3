// A slice's residuals along each feature, by the cell of time in which their cluster lies.
#pragma once

#include "analyses/time/over_time.hpp"
#include "analyses/verdict/residual_sums.hpp"
#include "engine/clusters/cell_map.hpp"

namespace calsweep::analyses {

/// What one unit of a row's mass adds. Each figure is scaled so that the sizes of a slice's terms
/// add up to at most 1.
struct TimedTerms {
  enum Term : std::uint8_t {
    kResidual,  ///< Centred in its zone.
    kSlope,     ///< That times x.
    kSpread,    ///< The deviation that calibration implies.
    kZone
  };
  float of[4];
};

struct ResidualsInCell {
  /// They lie on the usual grid, so an Exact sum of them would have no fine part.
  std::uint64_t features[kFeatures];
  kernels::Exact<double> share;  ///< The sum of the clusters' squared spreads.
  /// Each of those times its cluster's squared wait, as a share of the longest.
  kernels::Exact<double> wait_squares;

  [[nodiscard]] double feature(std::uint32_t at) const {
    return kernels::Exact<double>{features[at], 0}.value();
  }
};

/// What some rows add, but for their zones.
struct TimedRows {
  double slope, spread;
  Moment moment;
  Time wait;  ///< The longest of any row.

  CALSWEEP_HOST_DEVICE void operator+=(const TimedRows& more) {
    slope += more.slope;
    spread += more.spread;
    moment += more.moment;
    wait = more.wait > wait ? more.wait : wait;
  }
};

/// For independent rows, each of which is added by itself. Only the batch's first `parts` slices
/// are summed.
struct SumRowsOverTime : kernels::RowsBySlice {
  static constexpr bool kHasManyTotals = true;

  struct Item : kernels::RowInSlices {
    Moment moment;
    Time wait;
  };
  struct Terms : TimedRows {
    double residual;
    std::uint32_t zone;
  };

  engine::CellMap points;
  const TimedTerms* terms;  ///< By total of `points`.
  double longest_wait;      ///< 0 if waits are not known.
  OverTime<ResidualsInCell> over_time;

  CALSWEEP_HOST_DEVICE static Item item(const Table& table, std::uint32_t row) {
    const Time time = table.time(row), deadline = table.deadline(row);
    return {{table, row},
            Moment::of(table, row),
            time != kNoTime && deadline > time ? deadline - time : 0};
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const Item& own, std::uint32_t listing,
                                 const Take& take) const {
    const std::uint32_t slice = own.slice(table, listing);
    if (slice >= parts) return;
    const TimedTerms& each = terms[points.total_of(slice, table.columns.keys[own.row])];
    const kernels::Quad values = kernels::on_grid(
        kernels::four_from(each.of) * kernels::as_double(table.mass_in(slice, own.row)));
    take(slice,
         Terms{{values[TimedTerms::kSlope], values[TimedTerms::kSpread], own.moment, own.wait},
               values[TimedTerms::kResidual],
               static_cast<std::uint32_t>(each.of[TimedTerms::kZone])});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Terms& row, kernels::Group group,
                                   kernels::Totals totals) const {
    totals.add(add_to_cell(row, group.part, totals).features[row.zone],
               kernels::exact(row.residual).coarse);
  }

  CALSWEEP_HOST_DEVICE ResidualsInCell& add_to_cell(const TimedRows& rows, std::uint32_t slice,
                                                    kernels::Totals totals) const {
    ResidualsInCell& cell = over_time.at(totals, slice, over_time.cell_of(rows.moment));
    const double share = rows.spread * rows.spread;
    totals.add(cell.features[kZones], kernels::exact(rows.slope).coarse);
    totals.add(cell.share, share);
    if (longest_wait == 0) return cell;
    const double wait = static_cast<double>(rows.wait) / longest_wait;
    totals.add(cell.wait_squares, share * (wait < 1 ? wait * wait : 1));
    return cell;
  }
};

struct SumClustersOverTime : SumRowsOverTime {
  struct alignas(32) Sums : TimedRows {
    double zones[kZones];

    CALSWEEP_HOST_DEVICE void operator+=(const Terms& more) {
      TimedRows::operator+=(more);
      zones[more.zone] += more.residual;
    }
    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      TimedRows::operator+=(more);
      for (std::uint32_t zone = 0; zone < kZones; ++zone) zones[zone] += more.zones[zone];
    }
  };

  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    ResidualsInCell& cell = add_to_cell(sums, group.part, totals);
    CALSWEEP_UNROLL
    for (std::uint32_t zone = 0; zone < kZones; ++zone)
      totals.add(cell.features[zone], kernels::exact(sums.zones[zone]).coarse);
  }
};

}  // namespace calsweep::analyses

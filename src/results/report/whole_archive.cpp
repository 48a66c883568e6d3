#include "results/report/whole_archive.hpp"

namespace calsweep::results::report {
namespace {

PrimaryBin primary_bin(const TableRow& row) {
  return {.interval = std::string(row.text("interval")),
          .support = std::string(row.text("support")),
          .lower = row.number("lower"),
          .upper = row.number("upper"),
          .count = row.number("count"),
          .events = row.number("events"),
          .unresolved = row.number("unresolved"),
          .clusters = row.number("clusters"),
          .effective_count = row.number("effective_count"),
          .mean_probability = row.number("mean_probability"),
          .event_rate = row.number("event_rate"),
          .gap = row.number("gap"),
          .rate_low = row.number("rate_low"),
          .rate_high = row.number("rate_high"),
          .band_low = row.number("band_low"),
          .band_high = row.number("band_high")};
}

}  // namespace

void WholeArchive::add(const SliceRows& slice) {
  const std::string& table = slice.table.name;
  for (std::size_t index = slice.begin; index < slice.end; ++index) {
    const TableRow row{slice.table, index};
    if (table == "histogram") {
      histogram.push_back({row.number("lower"), row.number("upper"), row.number("count"),
                           row.number("unresolved")});
    } else if (table == "slices") {
      resolved = row.number("resolved");
      unresolved = row.number("unresolved");
      missing = row.number("missing");
      invalid = row.number("invalid");
      clusters = row.number("clusters");
    } else if (row.number("primary") != 1) {
      return;
    } else if (table == "bins") {
      bins.push_back(primary_bin(row));
    } else if (table == "rules") {
      rule = row.text("rule");
      ece = row.number("ece");
      ece_low = row.number("ece_low");
      ece_high = row.number("ece_high");
      ece_noise = row.number("ece_noise");
      p_value = row.number("p_value");
    }
  }
}

}  // namespace calsweep::results::report

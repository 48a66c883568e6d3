#include "results/report/slice_diagrams.hpp"

#include <fmt/format.h>

#include <type_traits>

#include "core/cell_text.hpp"
#include "results/report/diagram.hpp"
#include "results/report/markup.hpp"
#include "results/report/opening.hpp"

namespace calsweep::results::report {

std::string SliceDiagrams::caption(const SliceName& name, const WholeArchive& slice) const {
  const SliceRow& row = slice.slice;
  std::string text =
      fmt::format("{}: {}. ", name.text(", "), counts_text(row, row.clusters != row.resolved));
  if (name.population != "all") {
    for (const std::string& definition : populations_defined(plan_)) {
      const std::string_view own =
          trimmed(std::string_view(definition).substr(0, definition.find(':')));
      if (name.population == own || name.population == fmt::format("not {}", own))
        text += fmt::format("Selection {}. ", definition);
    }
    text += fmt::format("The full population has {} resolved. ",
                        count_text(resolved_in_full_.at({name.group, name.period})));
  } else if (name.depth() > 0) {
    text += fmt::format("The whole archive has {} resolved. ",
                        count_text(resolved_in_full_.at({"all", "all"})));
  }
  return text + fmt::format(
                    "Verdict: {}. Primary rule {}. {}Hollow bins are worth fewer than {}. The "
                    "dashed diagonal is perfect calibration.",
                    row.verdict, slice.primary().rule, weights_text(plan_),
                    count_of(plan_.min_support, "independent forecast"));
}

void SliceDiagrams::add(const TablePiece& piece) {
  piece.for_each_slice([&]<class Row>(const SliceName& name, const std::vector<Row>& rows) {
    const std::array key = {name.population, name.group, name.period};
    if constexpr (std::is_same_v<Row, SliceRow>) {
      if (name.population == "all") resolved_in_full_[{name.group, name.period}] = rows[0].resolved;
      unfinished_[key];
    }
    const auto found = unfinished_.find(key);
    if (found == unfinished_.end()) return;
    found->second.add(rows);
    if constexpr (std::is_same_v<Row, HistogramRow>) {
      const Diagram diagram(found->second, plan_.confidence);
      folder_.write_diagram(++written_, name.text("-"),
                            diagram.svg_file(caption(name, found->second) + diagram.remark()));
      unfinished_.erase(found);
    }
  });
}

}  // namespace calsweep::results::report

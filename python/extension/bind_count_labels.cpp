// The diagram's layout of counts, for matplotlib.
#include "bindings.hpp"
#include "results/report/count_labels.hpp"

namespace calsweep::python {
namespace {

using results::report::Box;
using Corners = std::tuple<double, double, double, double>;

using Bins = std::vector<std::tuple<Corners, double, std::int64_t>>;

nb::tuple laid_out_counts(const std::vector<Bins>& slices, double side) {
  std::vector<results::report::LabelledMark> marks;
  std::vector<std::size_t> slice_of_mark;
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    std::vector<results::report::LabelledMark> own;
    for (const auto& [corners, point_y, count] : slices[slice]) {
      const auto [left, top, right, bottom] = corners;
      own.push_back({{left, top, right, bottom}, point_y, count});
    }
    for (const auto& mark : merge_crowded(own)) marks.push_back(mark);
    slice_of_mark.resize(marks.size(), slice);
  }
  const results::report::CountLayout layout = lay_out_counts(marks, {0, 0, side, side});
  nb::list labels;
  std::vector<Corners> leaders;
  std::size_t unlabelled = 0;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    const auto& label = layout.labels[at];
    if (!label) {
      unlabelled += marks[at].bins;
      continue;
    }
    labels.append(nb::make_tuple(slice_of_mark[at], label->box.middle_x(), label->box.middle_y(),
                                 marks[at].label()));
    if (const std::optional<Box>& line = label->leader)
      leaders.emplace_back(line->left, line->top, line->right, line->bottom);
  }
  return nb::make_tuple(labels, leaders, layout.font_size, layout.upright, unlabelled);
}

}  // namespace

void bind_count_labels(nb::module_& module) { module.def("lay_out_counts", laid_out_counts); }

}  // namespace calsweep::python

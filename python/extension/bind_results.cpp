// Analysing, loading, saving and applying, and the tables on their way out.
#include <fmt/format.h>

#include "apps/apply/recalibrated_columns.hpp"
#include "bindings.hpp"
#include "core/figure_text.hpp"
#include "core/printable.hpp"
#include "held_results.hpp"
#include "plan/plan_file.hpp"
#include "results/report/sweep_picture.hpp"

namespace calsweep::python {
namespace {

/// By the setting's name, as they would be typed.
using Options = std::map<std::string, std::vector<nb::bytes>>;
using OriginList = std::vector<input::Origin>;

void assign_options(const Options& options, plan::Instructions& instructions) {
  for (const plan::Setting& setting : plan::settings_of(instructions)) {
    const auto given = options.find(std::string(setting.name));
    if (given == options.end()) continue;
    std::vector<std::string> typed;
    for (const nb::bytes& value : given->second) typed.emplace_back(value.c_str(), value.size());
    plan::assign(setting, typed);
  }
}

input::Origins origins_of(const OriginList& forecasts, const OriginList& questions) {
  input::Origins origins;
  origins.forecasts = forecasts;
  origins.questions = questions;
  return origins;
}

HeldResults analyze(const OriginList& forecasts, const OriginList& questions,
                    const Options& options, const std::optional<std::filesystem::path>& plan_file,
                    const std::function<void(const std::string&)>& show, bool redraws) {
  apps::AnalysisRequest request;
  if (plan_file) request.instructions = plan::read_plan_file(*plan_file);
  assign_options(options, request.instructions);
  if (plan_file) request.lock = plan::hold_to_lock(*plan_file, request.instructions.plan);
  const input::Origins origins = origins_of(forecasts, questions);
  HeldResults held;
  Watch watch(show, redraws);
  watch.run([&] { held = HeldResults::analyze(origins, request, watch); });
  return held;
}

HeldResults load(const std::filesystem::path& folder) {
  const nb::gil_scoped_release released;
  return HeldResults::load(folder);
}

void save(const HeldResults& held, const std::filesystem::path& out, bool force) {
  Watch watch;
  watch.run([&] { held.save(out, force, watch); });
}

/// A read-only view, which keeps its owner alive.
template <class Number>
nb::object python_values(const std::vector<Number>& values, nb::handle owner) {
  static const Number kNone{};  // An empty vector has no address to give.
  return nb::cast(nb::ndarray<nb::numpy, const Number>(values.empty() ? &kNone : values.data(),
                                                       {values.size()}, owner));
}

/// A list, in which a text that repeats the one before it is the same object.
nb::object python_values(const Column::Texts& texts, nb::handle) {
  nb::list values;
  nb::object text;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    if (row == 0 || texts[row] != texts[row - 1]) text = python_text(texts[row]);
    values.append(text);
  }
  return values;
}

nb::dict python_table(HeldResults& held, const std::string& name) {
  const nb::object owner = nb::find(held);
  nb::dict columns;
  for (const Column& column : held.table(name).columns) {
    columns[python_text(column.name)] =
        std::visit([&](const auto& values) { return python_values(values, owner); }, column.values);
  }
  return columns;
}

SliceName name_in_row(HeldResults& held, std::size_t slice_row) {
  const Table& slices = held.table(SliceRow::kTable);
  const auto part = [&](const char* column) { return slices.texts(column).at(slice_row); };
  return {part("population"), part("group"), part("period")};
}

/// Its ends, whether it is in log-odds, and the value, place and label of each labelled mark.
nb::tuple python_axis(const results::report::AxisRange& axis) {
  nb::list marks;
  for (const auto [value, is_labelled] : axis.marks()) {
    if (is_labelled) marks.append(nb::make_tuple(value, axis.place(value), axis.label(value)));
  }
  return nb::make_tuple(axis.low, axis.high, axis.in_log_odds, marks);
}

nb::tuple axis_range(HeldResults& held, std::size_t slice_row) {
  return python_axis(
      results::report::fitted_range(held.slice(name_in_row(held, slice_row)).bins, {}));
}

/// As `_native.SweepMap` describes it.
nb::dict sweep_map(HeldResults& held, std::size_t slice_row) {
  using results::report::SweepMap;
  const SweepMap map(held.bins_of(name_in_row(held, slice_row)));
  const auto list_of = [](const auto& items, const auto& convert) {
    nb::list list;
    for (const auto& item : items) list.append(convert(item));
    return list;
  };
  const auto python_run = [](const SweepMap::Run& run) {
    constexpr std::array kSupports = {"ok", "sparse", "empty"};
    return nb::make_tuple(1.0 * run.first / SweepMap::kSteps, 1.0 * run.end / SweepMap::kSteps,
                          run.shade, kSupports[static_cast<std::size_t>(run.support)]);
  };
  const auto python_row = [&](const SweepMap::Row& row) {
    return nb::make_tuple(row.rule, row.bins, row.is_primary, list_of(row.runs, python_run));
  };
  nb::dict found;
  found["axis"] = python_axis(map.axis);
  found["shade_width"] = map.shade_width;
  found["colours"] = list_of(results::report::kGapColours,
                             [](std::string_view colour) { return std::string(colour); });
  found["panels"] = list_of(map.panels, [&](const SweepMap::Panel& panel) {
    return nb::make_tuple(panel.title, panel.is_series, list_of(panel.rows, python_row));
  });
  found["above"] = list_of(map.above, std::identity());
  found["below"] = list_of(map.below, std::identity());
  found["rules_left_out"] = map.rules - map.rules_drawn;
  return found;
}

nb::list notices_of(const apps::ApplyReport& report, const apps::StoredMaps& stored) {
  constexpr std::size_t kNamed = 20;
  nb::list notices;
  for (const std::string& warning : report.warnings) notices.append(python_text(warning));
  std::vector<std::string> left;
  for (const auto& [name, group] : report.groups) {
    if (group.is_mapped) continue;
    left.push_back(
        fmt::format("The group {} is {}.", printable(name), group.treatment(stored.method)));
  }
  if (left.size() < report.groups.size() && !stored.refitted) notices.append(apps::kNotRefitted);
  if (left.size() > kNamed) {
    left[kNamed] = fmt::format("So are {} more.", count_text(left.size() - kNamed));
    left.resize(kNamed + 1);
  }
  if (!left.empty()) notices.append(python_text(fmt::to_string(fmt::join(left, "\n"))));
  return notices;
}

nb::tuple apply(HeldResults& held, const OriginList& forecasts, const OriginList& questions,
                const Options& options, const std::string& chosen) {
  apps::StoredMaps stored = held.maps();
  stored.choose_method(chosen);
  stored.override_input([&](plan::Instructions& given) { assign_options(options, given); });
  const input::Origins origins = origins_of(forecasts, questions);
  apps::ApplyReport report;
  std::vector<apps::RecalibratedColumn> columns;
  Watch watch;
  watch.run([&] {
    columns =
        apps::recalibrated_columns(stored, origins, report, [&] { watch.throw_if_stopped(); });
  });
  nb::dict added;
  for (const auto& [name, values] : columns)
    added[python_text(name)] = nb::bytearray(values.data(), values.size() * sizeof(double));
  return nb::make_tuple(added, notices_of(report, stored));
}

}  // namespace

void bind_results(nb::module_& module) {
  using nb::arg;
  nb::class_<HeldResults>(module, "Results")
      .def("run_json", [](const HeldResults& held) { return python_text(held.run_json()); })
      .def("table_names", &HeldResults::table_names)
      .def("table", python_table)
      .def("diagram", &HeldResults::diagram)
      .def("axis_range", axis_range)
      .def("sweep_map", sweep_map)
      .def("save", save)
      .def("apply", apply);
  module.def("analyze", analyze, arg("forecasts"), arg("questions"), arg("options"),
             arg("plan_file").none(), arg("show").none(), arg("redraws"));
  module.def("load", load);
}

}  // namespace calsweep::python

#include "input/formats/hdf5/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/printable.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

using Dimensions = std::vector<Dimension>;
/// For each dimension of an array, its place among the forecasts'.
using Axes = std::vector<std::size_t>;

void name_by_scales(hid_t dataset, Dimensions& dimensions) {
  const runtime::Hdf5Handle list = owned(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
  const runtime::Hdf5Handle space = owned(H5Aget_space(list.get()));
  const runtime::Hdf5Handle type = owned(H5Tvlen_create(H5T_STD_REF_OBJ));
  std::vector<hvl_t> scales(dimensions.size());
  if (H5Sget_simple_extent_npoints(space.get()) != std::ssize(scales) ||
      H5Aread(list.get(), type.get(), scales.data()) < 0)
    return;
  for (std::size_t axis = 0; axis < scales.size(); ++axis) {
    std::array<char, 1024> path = {};
    if (scales[axis].len > 0 &&
        H5Rget_name(dataset, H5R_OBJECT, scales[axis].p, path.data(), path.size()) > 0)
      dimensions[axis].name = std::filesystem::path(path.data()).filename();
    H5free_memory(scales[axis].p);
  }
}

bool are_named(const Dimensions& dimensions) {
  return std::ranges::none_of(dimensions, &std::string::empty, &Dimension::name);
}

bool have_same_lengths(std::span<const Dimension> one, std::span<const Dimension> other) {
  return std::ranges::equal(one, other, {}, &Dimension::length, &Dimension::length);
}

std::string shape_text(const Dimensions& dimensions) {
  std::vector<std::string> parts;
  for (const auto& [name, length] : dimensions)
    parts.push_back(fmt::format("{}{}{}", printable(name), name.empty() ? "" : " ", length));
  return fmt::format("({})", fmt::join(parts, ", "));
}

/// By name; or else by place if the shapes agree; or else by a length that only one has.
std::optional<Axes> axes_among(const Dimensions& all, const Dimensions& own, bool ends_in_list) {
  const bool is_alike =
      have_same_lengths(own, all) ||
      (ends_in_list && have_same_lengths(own, std::span(all).first(all.size() - 1)));
  Axes axes;
  for (const Dimension& dimension : own) {
    const bool has_namesake =
        !dimension.name.empty() && std::ranges::count(all, dimension.name, &Dimension::name) > 0;
    Axes fitting;
    for (std::size_t axis = 0; axis < all.size(); ++axis) {
      const bool may_be = has_namesake ? all[axis].name == dimension.name
                                       : (dimension.name.empty() || all[axis].name.empty()) &&
                                             (!is_alike || axis == axes.size());
      if (may_be && all[axis].length == dimension.length && std::ranges::count(axes, axis) == 0)
        fitting.push_back(axis);
    }
    if (fitting.size() != 1) return std::nullopt;
    axes.push_back(fitting[0]);
  }
  return axes;
}

bool names_a_list(const Dimension& dimension) {
  constexpr std::array kNames = {"class",  "classes", "category",    "member",   "members",
                                 "number", "ens",     "realization", "ensemble", "ensemble_member"};
  return std::ranges::any_of(kNames,
                             [&](const char* own) { return alike_names(own, dimension.name); });
}

/// The one that is named for it, or else the one that the outcomes lack, or else the last.
std::optional<std::size_t> list_axis(const Dimensions& all, const std::optional<Axes>& of_outcome) {
  if (const auto named = std::ranges::find_if(all, names_a_list); named != all.end())
    return named - all.begin();
  if (of_outcome && of_outcome->size() + 1 == all.size()) {
    const std::size_t sum_of_all = all.size() * (all.size() - 1) / 2;
    return sum_of_all - std::reduce(of_outcome->begin(), of_outcome->end());
  }
  return are_named(all) ? std::nullopt : std::optional(all.size() - 1);
}

/// A matrix has a row for each question, unless its dimensions or the outcomes' say otherwise.
bool is_plain_matrix(const Dimensions& own, const StoredColumn* outcome, bool is_list,
                     const InputPlan& plan) {
  if (own[0].length == 1 || own[1].length == 1) return true;
  if (is_list) return !names_a_list(own[0]);
  if (outcome != nullptr && outcome->info.width > 1 && !split_index(plan.outcome).index)
    return false;
  return !are_named(own) || !plan.forecasters.empty() || own[1].length == 2 ||
         std::ranges::any_of(own, names_a_list);
}

GridColumn made_column(GridColumn::Kind kind, std::string name,
                       std::vector<std::uint64_t> strides) {
  GridColumn column = {kind, {}, std::move(strides)};
  column.stored.info.name = std::move(name);
  column.stored.info.type = "int64";
  column.stored.info.kind = ColumnKind::number;
  return column;
}

/// The strides are for all of the forecasts' dimensions, and the list's is then taken out.
GridColumn array_column(const StoredColumn& stored, const Axes& axes, const Dimensions& all,
                        std::optional<std::size_t> list) {
  GridColumn column = {GridColumn::Kind::array, stored, std::vector<std::uint64_t>(all.size())};
  std::uint64_t cells = 1;
  for (std::size_t at = axes.size(); at-- > 0; cells *= all[axes[at]].length)
    column.strides[axes[at]] = cells;
  ColumnInfo& info = column.stored.info;
  if (axes.size() == 2 && stored.dataset.extent.empty()) {
    column.stored.dataset = {
        stored.dataset.path, cells, 1, false, {all[axes[0]].length, all[axes[1]].length}};
    info.width = 1;
  }
  if (!list) return column;
  column.list_stride = column.strides[*list];
  column.strides.erase(column.strides.begin() + static_cast<std::ptrdiff_t>(*list));
  if (column.list_stride > 0) info.width = all[*list].length;
  info.has_whole_rows = column.list_stride > 0 && info.kind == ColumnKind::number;
  return column;
}

void add_made_columns(Grid& grid, const InputPlan& plan) {
  std::vector<ColumnInfo> known;
  for (const GridColumn& column : grid.columns) known.push_back(column.stored.info);
  const auto outcome = std::ranges::find_if(grid.columns, [&](const GridColumn& column) {
    return alike_names(plan.outcome, column.stored.info.name);
  });
  if (outcome != grid.columns.end() && usual_question(known).empty() &&
      std::ranges::count(outcome->strides, 0) > 0)
    grid.columns.push_back(made_column(GridColumn::Kind::question, "question", outcome->strides));
  for (std::size_t axis = 0; axis < grid.dimensions.size(); ++axis) {
    std::string& name = grid.dimensions[axis].name;
    if (name.empty()) name = fmt::format("dim_{}", axis);
    grid.cells *= grid.dimensions[axis].length;
    std::vector<std::uint64_t> strides(grid.dimensions.size());
    strides[axis] = 1;
    if (!has_column(known, name))
      grid.columns.push_back(made_column(GridColumn::Kind::index, name, std::move(strides)));
  }
}

}  // namespace

Dimensions dimensions_of(hid_t dataset, const std::string& name) {
  std::array<hsize_t, H5S_MAX_RANK> lengths = {};
  Dimensions dimensions(checked(
      H5Sget_simple_extent_dims(owned(H5Dget_space(dataset)).get(), lengths.data(), nullptr)));
  const std::vector<std::string> labels = texts_attribute(dataset, "DIMENSION_LABELS");
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis)
    dimensions[axis] = {axis < labels.size() ? labels[axis] : "", lengths[axis]};
  if (has_attribute(dataset, "DIMENSION_LIST")) name_by_scales(dataset, dimensions);
  if (!dimensions.empty() && text_attribute(dataset, "CLASS") == "DIMENSION_SCALE")
    dimensions[0].name = name;
  return dimensions;
}

std::optional<Grid> grid_of(const Hdf5Table& table, const std::string& file_name,
                            const InputSettings& settings) {
  const InputPlan& plan = settings.plan;
  const auto named = [&](const std::string& wanted) -> const StoredColumn* {
    const auto found = std::ranges::find_if(table.columns, [&](const StoredColumn& column) {
      return names_column(wanted, column.info.name);
    });
    return found == table.columns.end() ? nullptr : &*found;
  };
  const StoredColumn *const forecasts = named(plan.probability), *const outcome =
                                                                     named(plan.outcome);
  if (forecasts == nullptr || forecasts->dimensions.size() < 2) return std::nullopt;
  const Dimensions& all = forecasts->dimensions;
  const bool is_list = settings.reads_lists || split_index(plan.probability).index.has_value();
  if (all.size() == 2 && is_plain_matrix(all, outcome, is_list, plan)) return std::nullopt;

  const std::optional<std::size_t> list =
      !is_list ? std::nullopt
               : list_axis(all, outcome != nullptr ? axes_among(all, outcome->dimensions, true)
                                                   : std::nullopt);
  if (is_list && !list) {
    throw InputError(fmt::format(
        "{}: column {} has the dimensions {}, and it is not clear which holds its list. Name that "
        "one member or class.",
        file_name, in_quotes(forecasts->info.name), shape_text(all)));
  }
  Grid grid = {all, {}};
  if (list) grid.dimensions.erase(grid.dimensions.begin() + static_cast<std::ptrdiff_t>(*list));
  for (const StoredColumn& stored : table.columns) {
    const std::optional<Axes> axes = axes_among(all, stored.dimensions, is_list);
    if (axes && !axes->empty() && (axes->size() > 1 || stored.info.width == 1)) {
      grid.columns.push_back(array_column(stored, *axes, all, list));
      continue;
    }
    ColumnInfo& info = grid.columns.emplace_back(GridColumn{{}, stored, {}}).stored.info;
    if (!info.obstacle.empty()) continue;
    info.obstacle = fmt::format(
        "has the dimensions {}, which cannot be matched with those of {}, {}. Attach the same "
        "dimension scales to both, or give them one shape.",
        shape_text(stored.dimensions), in_quotes(forecasts->info.name), shape_text(all));
  }
  add_made_columns(grid, plan);
  return grid;
}

}  // namespace calsweep::input

#include "apps/apply/saved_results.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>

#include "calsweep/error.hpp"
#include "core/printable.hpp"
#include "input/formats/hdf5/library.hpp"
#include "plan/settings.hpp"
#include "results/files/hdf5_writer.hpp"
#include "results/files/run_format.hpp"

namespace calsweep::apps {
namespace {

using runtime::Hdf5Handle;

[[noreturn]] void refuse_folder(const std::filesystem::path& folder, std::string_view why) {
  throw InputError(fmt::format("{} {}. Name a folder that calsweep analyze wrote.",
                               printable(folder.string()), why));
}

Plan recorded_plan(const std::filesystem::path& folder, const std::string& run_json) {
  plan::Instructions instructions;
  try {
    const nlohmann::json run = nlohmann::json::parse(run_json);
    if (run.at("format_version").get<int>() > results::kRunFormatVersion) {
      throw InputError(fmt::format("{} was written by a later calsweep. Open it with that one.",
                                   printable(folder.string())));
    }
    const nlohmann::json& plan = run.at("plan");
    for (const plan::Setting& setting : plan::settings_of(instructions)) {
      const std::string name(setting.name);
      if (setting.binding == plan::Binding::free) continue;
      if (setting.added_later && !plan.contains(name)) continue;
      std::visit([&](auto* member) { plan.at(name).get_to(*member); }, setting.member);
    }
  } catch (const nlohmann::json::exception&) {
    refuse_folder(folder, "has a damaged run.json");
  }
  return instructions.plan;
}

/// In the order in which they were written.
std::optional<std::vector<std::string>> members_of(hid_t group) {
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* kept) -> herr_t {
    static_cast<std::vector<std::string>*>(kept)->emplace_back(name);
    return 0;
  };
  if (H5Literate(group, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, keep, &names) < 0) return {};
  return names;
}

std::optional<Column> stored_column(hid_t group, const std::string& name, std::size_t& rows) {
  const Hdf5Handle dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  const Hdf5Handle type(H5Dget_type(dataset.get()));
  const Hdf5Handle space(H5Dget_space(dataset.get()));
  if (H5Sget_simple_extent_ndims(space.get()) != 1) return {};
  rows = H5Sget_simple_extent_npoints(space.get());
  const auto read = [&](hid_t as, void* values) {
    return rows == 0 || H5Dread(dataset.get(), as, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
  };
  const auto read_numbers = [&](auto values, hid_t as) -> std::optional<Column> {
    if (!read(as, values.data())) return {};
    return Column{name, std::move(values)};
  };
  const H5T_class_t kind = H5Tget_class(type.get());
  if (kind == H5T_INTEGER) return read_numbers(Column::Integers(rows), H5T_NATIVE_INT64);
  if (kind == H5T_FLOAT) return read_numbers(Column::Numbers(rows), H5T_NATIVE_DOUBLE);

  const std::size_t width = H5Tget_size(type.get());
  std::string padded(rows * width, '\0');
  if (!read(results::hdf5_text_type(width).get(), padded.data())) return {};
  Column::Texts texts(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view text(&padded[row * width], width);
    texts[row] = text.substr(0, text.find_last_not_of('\0') + 1);
  }
  return Column{name, std::move(texts)};
}

std::optional<Table> stored_table(hid_t file, const std::string& name) {
  const Hdf5Handle group(H5Gopen2(file, name.c_str(), H5P_DEFAULT));
  const auto columns = members_of(group.get());
  if (!columns) return {};
  Table table = {name, {}};
  for (const std::string& column_name : *columns) {
    std::size_t rows = 0;
    std::optional<Column> column = stored_column(group.get(), column_name, rows);
    if (!column || (!table.columns.empty() && rows != table.rows())) return {};
    table.columns.push_back(std::move(*column));
  }
  return table;
}

}  // namespace

SavedResults read_saved_results(const std::filesystem::path& folder,
                                const std::function<bool(std::string_view table)>& wanted) {
  std::error_code ignored;
  for (const char* name : {"run.json", "results.h5"}) {
    if (!is_regular_file(folder / name, ignored))
      refuse_folder(folder, fmt::format("has no {}", name));
  }
  SavedResults saved;
  std::ifstream run(folder / "run.json");
  saved.run_json.assign(std::istreambuf_iterator<char>(run), {});
  saved.plan = recorded_plan(folder, saved.run_json);

  results::prepare_hdf5();
  const Hdf5Handle file = input::open_hdf5_file(folder / "results.h5");
  const auto names = members_of(file.get());
  if (!names) refuse_folder(folder, "has a damaged results.h5");
  for (const std::string& name : *names) {
    if (!wanted(name)) continue;
    std::optional<Table> table = stored_table(file.get(), name);
    if (!table)
      refuse_folder(folder, fmt::format("has a damaged {} in results.h5", printable(name)));
    saved.tables[name] = std::move(*table);
  }
  return saved;
}

}  // namespace calsweep::apps

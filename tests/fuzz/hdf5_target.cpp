#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "apps/inspect/inspect.hpp"
#include "input/archive.hpp"
#include "runtime/hdf5_handle.hpp"
#include "targets.hpp"

namespace calsweep {
namespace {

using namespace apps;
using namespace input;
using namespace runtime;

/// The input as a series of choices. Past its end every choice is the first.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_(bytes) {}

  std::size_t below(std::size_t count) {
    const std::string byte = take(1);
    return static_cast<unsigned char>(byte[0]) % count;
  }
  std::string take(std::size_t count) {
    std::string bytes(rest_.substr(0, count));
    rest_.remove_prefix(bytes.size());
    bytes.resize(count);
    return bytes;
  }
  template <class Item, std::size_t Count>
  Item among(const std::array<Item, Count>& items) {
    return items[below(Count)];
  }

 private:
  std::string_view rest_;
};

constexpr std::array kNames = {"probability", "outcome",      "question",      "time",
                               "table",       "block0_items", "block0_values", "axis1"};

Hdf5Handle text_type(std::size_t bytes) {
  Hdf5Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type.get(), bytes);
  return type;
}

Hdf5Handle choose_type(Choices& choose, int depth) {
  const std::array numbers = {H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_STD_I8LE,  H5T_STD_U16LE,
                              H5T_STD_I32BE,  H5T_STD_U64LE,  H5T_STD_I64LE, H5T_STD_B8LE};
  const std::size_t kind = choose.below(depth < 2 ? 6 : 4);
  if (kind < 2) return Hdf5Handle(H5Tcopy(choose.among(numbers)));
  if (kind == 2) return text_type(1 + choose.below(20));
  if (kind == 3) {
    Hdf5Handle type(H5Tenum_create(H5T_STD_I8LE));
    for (const char* name : {"FALSE", "TRUE"})
      H5Tenum_insert(type.get(), name, choose.take(1).data());
    return type;
  }
  const hsize_t count = 1 + choose.below(4);
  if (kind == 4)
    return Hdf5Handle(H5Tarray_create2(choose_type(choose, depth + 1).get(), 1, &count));
  std::vector<Hdf5Handle> members;
  std::size_t bytes = 0;
  while (members.size() < count)
    bytes += H5Tget_size(members.emplace_back(choose_type(choose, depth + 1)).get());
  Hdf5Handle type(H5Tcreate(H5T_COMPOUND, bytes));
  for (std::size_t at = 0; at < count; ++at) {
    bytes -= H5Tget_size(members[at].get());
    H5Tinsert(type.get(), kNames[at], bytes, members[at].get());
  }
  return type;
}

void add_attributes(Choices& choose, hid_t object) {
  constexpr std::array kAttributes = {"units",
                                      "calendar",
                                      "scale_factor",
                                      "add_offset",
                                      "_FillValue",
                                      "MATLAB_class",
                                      "label_places",
                                      "pandas_type",
                                      "probability_kind",
                                      "probability_dtype",
                                      "probability_meta",
                                      "value_type",
                                      "info",
                                      "valid_min",
                                      "valid_max",
                                      "_Unsigned",
                                      "nblocks",
                                      "kind",
                                      "name",
                                      "class",
                                      "levels",
                                      "DIMENSION_LABELS",
                                      "DIMENSION_LIST",
                                      "axis1_nlevels"};
  constexpr std::array kStarts = {"",         "days since ", "char",          "double",
                                  "frame",    "frame_table", "(lp0\nV",       "datetime64",
                                  "category", "timedelta64", "hours",         "true",
                                  "1",        "factor",      "Vindex_name\np"};
  for (std::size_t count = choose.below(4); count > 0; --count) {
    const char* name = choose.among(kAttributes);
    const bool is_text = choose.below(3) > 0;
    std::string value = is_text ? choose.among(kStarts) : "";
    value += choose.take(is_text ? choose.below(24) : 8) + '\0';
    const Hdf5Handle type = is_text ? text_type(value.size()) : Hdf5Handle(H5Tcopy(H5T_IEEE_F64LE));
    const Hdf5Handle space(H5Screate(H5S_SCALAR));
    const Hdf5Handle made(
        H5Acreate2(object, name, type.get(), space.get(), H5P_DEFAULT, H5P_DEFAULT));
    H5Awrite(made.get(), type.get(), value.data());
  }
}

/// Filtered chunks are left to the decoders of this project, by keeping them to one dimension.
void add_dataset(Choices& choose, hid_t group, const char* name, hsize_t rows) {
  constexpr std::array kFilters = {
      H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE, H5Z_FILTER_FLETCHER32, 32000, 32001, 32015};
  const Hdf5Handle type = choose_type(choose, 0);
  const std::size_t layout = choose.below(7);
  const int rank = layout < 2 ? 1 : layout < 5 ? 2 : 3;
  std::array<hsize_t, 3> shape = {rows, 1, 1};
  for (int axis = 1; axis < rank; ++axis) shape[axis] += choose.below(3);
  if (layout == 4) std::swap(shape[0], shape[1]);
  const std::array<hsize_t, 3> chunk = {1 + choose.below(shape[0]), 1 + choose.below(shape[1]), 1};
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  if (layout % 2 == 1) H5Pset_chunk(creation.get(), rank, chunk.data());
  for (std::size_t count = layout == 1 ? choose.below(3) : 0; count > 0; --count) {
    const unsigned value = choose.below(10);
    H5Pset_filter(creation.get(), choose.among(kFilters), H5Z_FLAG_OPTIONAL, 1, &value);
  }
  const Hdf5Handle space(H5Screate_simple(rank, shape.data(), nullptr));
  const Hdf5Handle dataset(
      H5Dcreate2(group, name, type.get(), space.get(), H5P_DEFAULT, creation.get(), H5P_DEFAULT));
  add_attributes(choose, dataset.get());
  const std::size_t bytes = H5Tget_size(type.get());
  if (layout != 1) {
    H5Dwrite(dataset.get(), type.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
             choose.take(shape[0] * shape[1] * shape[2] * bytes).data());
  }
  for (hsize_t first = 0; layout == 1 && first < rows; first += chunk[0]) {
    const bool any_size = H5Pget_nfilters(creation.get()) > 0 && choose.below(2) == 1;
    const std::string stored = choose.take(any_size ? 1 + choose.below(255) : chunk[0] * bytes);
    H5Dwrite_chunk(dataset.get(), H5P_DEFAULT, choose.below(4), &first, stored.size(),
                   stored.data());
  }
}

}  // namespace

void fuzz_hdf5(std::string_view bytes, const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "input.h5";
  Choices choose(bytes);
  silence_hdf5_errors();
  {
    const Hdf5Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    const Hdf5Handle group(H5Gcreate2(file.get(), "df", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    add_attributes(choose, group.get());
    const hsize_t rows = 1 + choose.below(5);
    for (const char* name : kNames) add_dataset(choose, group.get(), name, rows);
  }
  InputPlan plan;
  plan.invalid = "skip";
  plan.classes = choose.among(std::array{"", "", "top", "each"});
  try {
    Plan given;
    given.input = plan;
    inspect_files({&path, 1}, given, 1);
    Archive({&path, 1}, plan, {{"time"}, {"question"}, {"outcome"}}).read({}, [](RowChunk&, int) {
    });
  } catch (const InputError&) {
    return;
  }
}

}  // namespace calsweep

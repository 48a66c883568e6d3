#include "input/formats/hdf5/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/printable.hpp"
#include "input/formats/hdf5/dataset_columns.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/pandas.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

struct Link {
  std::string name;
  H5L_type_t type = H5L_TYPE_HARD;
};

/// The same for an object by whatever link it is reached.
std::string identity_of(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info{};
  checked(H5Oget_info3(object, &info, H5O_INFO_BASIC));
  const auto& place = info.token;
#else
  H5O_info_t info{};
  checked(H5Oget_info2(object, &info, H5O_INFO_BASIC));
  const auto& place = info.addr;
#endif
  std::error_code error;
  return std::string(reinterpret_cast<const char*>(&place), sizeof(place)) +
         std::filesystem::canonical(file_of(object), error).string();
}

/// Why an object that a link leads to cannot be read.
std::string link_obstacle(hid_t group, const Link& link, const Hdf5Failure& failure) {
  if (link.type == H5L_TYPE_HARD) return failure.obstacle();
  std::string value(8192, '\0');
  checked(H5Lget_val(group, link.name.c_str(), value.data(), value.size() - 2, H5P_DEFAULT));
  const char* file = "this file";
  const char* inner = value.c_str();
  if (link.type == H5L_TYPE_EXTERNAL) {
    checked(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &file, &inner));
  }
  return printable(fmt::format(
      "is a link to {} in {}, which is missing, damaged or open for writing.", inner, file));
}

/// PyTables' indexes and MATLAB's own groups.
bool is_bookkeeping(std::string_view group) {
  return group.starts_with("_i_") || group == "#refs#" || group == "#subsystem#";
}

class TableFinder {
 public:
  explicit TableFinder(hid_t file) : file_(file) {}

  /// Returns the object's columns if they belong to the table of its group.
  std::vector<StoredColumn> visit(hid_t object, const std::string& path, const std::string& name,
                                  std::size_t depth) {
    if (H5Iget_type(object) == H5I_GROUP && !is_bookkeeping(name) &&
        seen_.insert(identity_of(object)).second) {
      visit_group(object, path, depth);
    }
    if (H5Iget_type(object) != H5I_DATASET) return {};
    DatasetColumns found = dataset_columns(object, path, name);
    if (!found.is_compound) return std::move(found.columns);
    if (seen_.insert(identity_of(object)).second) add({path, std::move(found.columns)});
    return {};
  }

  std::vector<Hdf5Table> tables;

 private:
  void visit_group(hid_t group, const std::string& path, std::size_t depth) {
    if (depth > kMaxNesting) refuse(fmt::format("nests groups more than {} deep", kMaxNesting));
    const std::string prefix = path == "/" ? "" : path;
    const auto frame = pandas_columns(file_, group, prefix);
    if (frame) add({path, *frame});
    Hdf5Table table = {path, {}};
    for (const Link& link : links_of(group)) {
      const std::string child = prefix + '/' + link.name;
      try {
        const runtime::Hdf5Handle object = owned(H5Oopen(group, link.name.c_str(), H5P_DEFAULT));
        // One frame's key can be another's prefix.
        if (frame && (H5Iget_type(object.get()) != H5I_GROUP || link.name == "meta")) continue;
        std::ranges::move(visit(object.get(), child, link.name, depth + 1),
                          std::back_inserter(table.columns));
      } catch (const Hdf5Failure& failure) {
        // Damage may hide another table, or a column that would be used if it were there.
        if (link.type == H5L_TYPE_HARD && !failure.is_unknown_version()) {
          throw InputError(printable(
              fmt::format("{}: {} {}", file_of(file_).string(), child, failure.obstacle())));
        }
        ColumnInfo& info = table.columns.emplace_back().info;
        info.name = link.name;
        info.type = kUnreadableType;
        info.obstacle = link_obstacle(group, link, failure);
      }
    }
    add(std::move(table));
  }

  std::vector<Link> links_of(hid_t group) {
    std::vector<Link> links;
    const auto collect = [](hid_t, const char* name, const auto* info, void* out) -> herr_t {
      auto& found = *static_cast<std::vector<Link>*>(out);
      found.push_back({name, info->type});
      return found.size() > kMaxObjects ? 1 : 0;
    };
    checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &links));
    objects_ += links.size();
    if (objects_ > kMaxObjects) refuse(fmt::format("has more than {} objects", kMaxObjects));
    return links;
  }

  void add(Hdf5Table table) {
    if (table.columns.size() > kMaxColumns) {
      refuse(fmt::format("has more than {} columns in {}", kMaxColumns, printable(table.path)));
    }
    if (!table.columns.empty()) tables.push_back(std::move(table));
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw InputError(fmt::format("{} {}. Name a sound table with --table, or write the file again.",
                                 file_of(file_).string(), fault));
  }

  hid_t file_;
  std::set<std::string> seen_;
  std::size_t objects_ = 0;
};

}  // namespace

std::vector<Hdf5Table> find_tables(hid_t file, const std::string& root) {
  const runtime::Hdf5Handle above(
      H5Oopen(file, std::filesystem::path(root).parent_path().c_str(), H5P_DEFAULT));
  if (!above && root == "/") throw Hdf5Failure();
  if (!above) return {};
  // pandas keeps a frame's names in the group above its dataset.
  const bool in_frame = root.ends_with("/table") && is_pandas_group(above.get());
  const std::string path = in_frame ? std::filesystem::path(root).parent_path().string() : root;
  if (H5Iget_type(above.get()) != H5I_GROUP ||
      (path != "/" && checked(H5Lexists(file, path.c_str(), H5P_DEFAULT)) == 0)) {
    return {};
  }
  TableFinder finder(file);
  finder.visit(owned(H5Oopen(file, path.c_str(), H5P_DEFAULT)).get(), path, "", 0);
  return std::move(finder.tables);
}

}  // namespace calsweep::input

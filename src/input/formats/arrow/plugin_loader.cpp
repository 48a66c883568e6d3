#include "input/formats/arrow/plugin_loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "calsweep/error.hpp"

namespace calsweep::input {
namespace {

/// Empty in a build without it.
constexpr std::string_view kPluginName = CALSWEEP_ARROW_PLUGIN;

/// From a build folder or a Python package; from bin or lib; from lib/ARCHITECTURE.
constexpr std::array kPluginFolders = {"lib/calsweep", "../lib/calsweep", "../calsweep"};

/// Of the program or shared object that holds this code. A program has no name in the link map.
std::filesystem::path own_folder() {
  Dl_info symbol;
  link_map* object = nullptr;
  dladdr1(&kPluginFolders, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const char* const name = *object->l_name != '\0' ? object->l_name : "/proc/self/exe";
  return std::filesystem::weakly_canonical(name).parent_path();
}

}  // namespace

ArrowFileOpener load_arrow_plugin(std::string_view need) {
  constexpr std::string_view kRemedy =
      "Run make in calsweep's source folder, which fetches it, or install a calsweep package: see "
      "docs/parquet.md. Or save the table as CSV.";
  if (kPluginName.empty()) {
    throw InputError(
        fmt::format("{}, and this calsweep was built without Apache Arrow. {}", need, kRemedy));
  }
  const std::filesystem::path own = own_folder();
  const auto* const folder = std::ranges::find_if(kPluginFolders, [&](const char* path) {
    return std::filesystem::exists(own / path / kPluginName);
  });
  if (folder == kPluginFolders.end()) {
    throw InputError(
        fmt::format("{}, which needs {}, the plug-in for Apache Arrow. {}", need,
                    (own / kPluginFolders[1] / kPluginName).lexically_normal().string(), kRemedy));
  }
  void* const plugin = dlopen((own / *folder / kPluginName).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const opener = plugin != nullptr ? dlsym(plugin, "calsweep_open_arrow_file") : nullptr;
  if (opener == nullptr) {
    throw MachineError(fmt::format("{}, but the plug-in for Apache Arrow does not load: {}. {}",
                                   need, dlerror(), kRemedy));
  }
  return reinterpret_cast<ArrowFileOpener>(opener);
}

}  // namespace calsweep::input

#include "input/formats/origin.hpp"

#include "input/formats/open_source.hpp"
#include "input/source/folders.hpp"

namespace calsweep::input {

Origin origin_of(const std::filesystem::path& file) {
  return {file, [file](const InputSettings& settings) { return open_source(file, settings); }};
}

Origins::Origins(std::span<const std::filesystem::path> files) {
  for (const std::filesystem::path& file : files_in(files)) forecasts.push_back(origin_of(file));
}

Origins::Origins(const Forecasts& arrays) {
  forecasts.push_back(
      {{}, [arrays](const InputSettings& settings) { return open_source(arrays, settings); }});
}

}  // namespace calsweep::input

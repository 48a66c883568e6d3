// Parquet and Arrow files.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "input/formats/arrow/plugin/arrow_file.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

/// By a file's first bytes.
std::optional<ArrowFormat> arrow_format_of(std::string_view start);

std::unique_ptr<Source> open_arrow_file(const std::filesystem::path& file, ArrowFormat format,
                                        const InputSettings& settings);

}  // namespace calsweep::input

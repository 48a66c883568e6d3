// What is fuzzed. Each target may refuse its input, but must not crash, and throws
// std::logic_error if two ways of reading it disagree.
#pragma once

#include <filesystem>
#include <string_view>

namespace calsweep {

/// Numbers, times and time units.
void fuzz_spelling(std::string_view bytes);

/// A CSV or JSON Lines file, whose first byte picks options: analyze, inspect, import and append.
void fuzz_text(std::string_view bytes, const std::filesystem::path& folder);

/// The types, attributes, filters and raw chunks of an HDF5 file whose own structure is sound.
void fuzz_hdf5(std::string_view bytes, const std::filesystem::path& folder);

/// An expression, as a population and as a derived column of a small fixed table.
void fuzz_expression(std::string_view bytes, const std::filesystem::path& folder);

/// A plan, forecasts and questions, with a line of three hyphens between them: reshaping, the
/// whole analysis, and import.
void fuzz_job(std::string_view bytes, const std::filesystem::path& folder);

}  // namespace calsweep

// Where an archive's tables are: in files, or in the caller's memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "calsweep/forecasts.hpp"

namespace calsweep::input {

class Source;
struct InputSettings;

/// One table, which can be opened any number of times.
struct Origin {
  std::filesystem::path file;  ///< Empty for a table in memory.
  std::function<std::unique_ptr<Source>(const InputSettings&)> open;
};

Origin origin_of(const std::filesystem::path& file);

struct Origins {
  Origins() = default;
  // NOLINTBEGIN(google-explicit-constructor): each is an archive as it stands.
  Origins(std::span<const std::filesystem::path> files);
  Origins(const std::vector<std::filesystem::path>& files) : Origins(std::span(files)) {}
  /// The arrays' values must outlive whatever is opened.
  Origins(const Forecasts& arrays);
  // NOLINTEND(google-explicit-constructor)
  Origins(const std::filesystem::path* files, std::size_t count)
      : Origins(std::span(files, count)) {}

  std::vector<Origin> forecasts;
  /// Tables of questions in memory. They are joined after the files that the plan names.
  std::vector<Origin> questions;
  std::string question;      ///< `Plan::question`: the column by which they are joined.
  std::uint64_t memory = 0;  ///< `Resources::memory`.
};

}  // namespace calsweep::input

// An archive's rows as plain values, and the files that tests make.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <concepts>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "input/archive.hpp"

namespace calsweep {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Row {
  ForecastKey key = 0;
  std::uint64_t cluster = 0;
  std::vector<std::string> labels;
  std::vector<Time> times;
  std::vector<Decimal> decimals;

  auto operator<=>(const Row&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct ReadBack {
  std::vector<Row> rows;
  input::ReadReport report;

  template <class Get>
  [[nodiscard]] auto each(const Get& get) const {
    std::vector<decltype(get(rows[0]))> values;
    values.reserve(rows.size());
    for (const Row& row : rows) values.push_back(get(row));
    return values;
  }
  [[nodiscard]] auto keys() const {
    return each([](const Row& row) { return row.key; });
  }
  [[nodiscard]] auto ticks() const {
    return each([](const Row& row) { return tick_of(row.key); });
  }
  [[nodiscard]] auto labels() const {
    return each([](const Row& row) { return row.labels[0]; });
  }
  [[nodiscard]] auto times() const {
    return each([](const Row& row) { return row.times[0]; });
  }
  [[nodiscard]] auto sorted() const {
    std::vector<Row> copy = rows;
    std::ranges::sort(copy);
    return copy;
  }
};

constexpr ForecastKey yes(Tick tick) { return forecast_key(tick, Outcome::yes); }
constexpr ForecastKey no(Tick tick) { return forecast_key(tick, Outcome::no); }
constexpr ForecastKey unresolved(Tick tick) { return forecast_key(tick, Outcome::unresolved); }

inline input::ReadOptions on_threads(int threads, std::size_t chunk_rows = 1 << 17) {
  input::ReadOptions options;
  options.threads = threads;
  options.chunk_rows = chunk_rows;
  return options;
}

/// In the archive's order if there is one thread.
ReadBack read_back(std::convertible_to<const input::Archive&> auto&& archive,
                   const input::ReadOptions& options = {}) {
  ReadBack all;
  std::mutex mutex;
  all.report = archive.read(options, [&](input::RowChunk& chunk, int worker) {
    const std::scoped_lock lock(mutex);
    EXPECT_LT(worker, options.threads);
    EXPECT_LE(chunk.keys.size(), options.chunk_rows);
    for (std::size_t at = 0; at < chunk.keys.size(); ++at) {
      Row& row = all.rows.emplace_back();
      row.key = chunk.keys[at];
      if (!chunk.clusters.empty()) row.cluster = chunk.clusters[at];
      for (const auto& column : chunk.labels) row.labels.push_back(column.texts[column.codes[at]]);
      for (const auto& column : chunk.times) row.times.push_back(column[at]);
      for (const auto& column : chunk.decimals) row.decimals.push_back(column[at]);
    }
  });
  return all;
}

ReadBack read_in_parts(std::convertible_to<const input::Archive&> auto&& archive, int parts) {
  ReadBack all;
  std::vector<std::string> partials;
  input::ReadOptions options;
  for (options.parts = parts; options.part < parts; ++options.part) {
    const ReadBack part = read_back(archive, options);
    all.rows.insert(all.rows.end(), part.rows.begin(), part.rows.end());
    partials.push_back(part.report.partial);
  }
  all.report = archive.merge(partials);
  return all;
}

inline ReadBack read_file(const std::filesystem::path& file, const InputPlan& plan = {},
                          const input::ExtraColumns& extra = {},
                          const input::ReadOptions& options = {}) {
  return read_back(input::Archive(std::span(&file, 1), plan, extra), options);
}

template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string refusal(const std::filesystem::path& file, const InputPlan& plan = {},
                           const input::ExtraColumns& extra = {}) {
  return refusal_of([&] { read_file(file, plan, extra); });
}

/// A plan that differs from the default in one option.
template <class Member, class Value>
InputPlan with(Member InputPlan::*member, const Value& value, InputPlan plan = {}) {
  plan.*member = value;
  return plan;
}

class InFolder : public testing::Test {
 protected:
  InFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "calsweep-input-XXXXXX";
    folder = mkdtemp(pattern.data());
  }
  ~InFolder() override { std::filesystem::remove_all(folder); }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  std::filesystem::path folder;
};

inline std::string bytes_of(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace calsweep

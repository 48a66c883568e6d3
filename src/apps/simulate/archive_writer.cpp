// Streams a simulation into an HDF5 file: blocks are made on many threads and written in order.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>

#include "apps/simulate/draws.hpp"
#include "apps/simulate/generator.hpp"
#include "results/files/chunk_filters.hpp"
#include "results/files/hdf5_writer.hpp"
#include "results/files/staging_folder.hpp"
#include "results/files/write_error.hpp"
#include "runtime/grant.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::apps {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kBlockRows = 1 << 16;
constexpr std::int64_t kRowsInCache = 1024;
constexpr const char* kSyntheticAttribute = "calsweep_synthetic";

using Bytes = std::vector<std::byte>;
using Block = std::vector<Bytes>;  ///< One for each column.

struct StoredColumn {
  std::string name;
  runtime::Hdf5Handle type;
  std::size_t width;
  std::function<void(std::span<const SimulatedRow> rows, std::byte* out)> store;
};

template <class Stored, class Value>
StoredColumn number_column(const char* name, hid_t type, Value SimulatedRow::*member) {
  return {name, runtime::Hdf5Handle(H5Tcopy(type)), sizeof(Stored),
          [member](auto rows, std::byte* out) {
            for (const SimulatedRow& row : rows) {
              const auto value = static_cast<Stored>(row.*member);
              std::memcpy(out, &value, sizeof value);
              out += sizeof value;
            }
          }};
}

template <class Text>
StoredColumn text_column(const char* name, std::size_t width, Text text_of) {
  return {name, results::hdf5_text_type(width), width, [=](auto rows, std::byte* out) {
            for (const SimulatedRow& row : rows) {
              std::memcpy(out, text_of(row).data(), width);
              out += width;
            }
          }};
}

std::array<char, 36> uuid_of(const SimulatedRow& row) {
  const std::uint64_t first = mix_bits(row.question + 1);
  const std::array<std::uint64_t, 2> halves = {first, mix_bits(first)};
  std::array<char, 36> text{};
  char* out = text.data();
  for (int digit = 0; digit < 32; ++digit) {
    if (digit == 8 || digit == 12 || digit == 16 || digit == 20) *out++ = '-';
    *out++ = "0123456789abcdef"[halves[digit / 16] >> digit % 16 * 4 & 15];
  }
  return text;
}

StoredColumn question_column(const RowGenerator& generator, const ArchiveFormat& format) {
  if (format.string_ids) return text_column("question", 36, uuid_of);
  return generator.questions() <= std::numeric_limits<std::int32_t>::max()
             ? number_column<std::int32_t>("question", H5T_NATIVE_INT32, &SimulatedRow::question)
             : number_column<std::int64_t>("question", H5T_NATIVE_INT64, &SimulatedRow::question);
}

std::vector<StoredColumn> stored_columns(const RowGenerator& generator,
                                         const ArchiveFormat& format) {
  for (const std::string& name : format.without) {
    if (generator.has_deadlines() && name == "deadline") continue;
    if (name == "question" || name == "model" || name == "time" || name == "market") continue;
    throw InputError(
        fmt::format("--without names '{}': choose from question, model, time, {}market.",
                    printable(name), generator.has_deadlines() ? "deadline, " : ""));
  }
  const auto keeps = [&](const std::string& name) {
    return std::ranges::count(format.without, name) == 0;
  };
  if (generator.has_deadlines() && keeps("deadline") && !keeps("time")) {
    throw InputError(
        "--without time leaves nothing to hold the deadlines against: keep time, or leave out "
        "deadline too.");
  }
  const auto probabilities = [&](const char* name, double SimulatedRow::*member) {
    return format.float32 ? number_column<float>(name, H5T_NATIVE_FLOAT, member)
                          : number_column<double>(name, H5T_NATIVE_DOUBLE, member);
  };
  const std::vector<std::string>& models = generator.model_names();
  std::vector<StoredColumn> columns;
  columns.push_back(probabilities("probability", &SimulatedRow::probability));
  columns.push_back(number_column<std::int8_t>("outcome", H5T_NATIVE_INT8, &SimulatedRow::outcome));
  if (generator.has_questions()) columns.push_back(question_column(generator, format));
  columns.push_back(text_column("model", models[0].size(), [&models](const SimulatedRow& row) {
    return std::string_view(models[row.model]);
  }));
  columns.push_back(number_column<std::int64_t>("time", H5T_NATIVE_INT64, &SimulatedRow::time));
  if (generator.has_deadlines()) {
    columns.push_back(
        number_column<std::int64_t>("deadline", H5T_NATIVE_INT64, &SimulatedRow::deadline));
  }
  columns.push_back(probabilities("market", &SimulatedRow::market));
  std::erase_if(columns, [&](const StoredColumn& column) { return !keeps(column.name); });
  return columns;
}

class ArchiveWriter {
 public:
  ArchiveWriter(const Simulation& simulation, const ArchiveFormat& format, const fs::path& path)
      : generator_(simulation),
        rows_(generator_.rows()),
        gzip_(format.gzip),
        columns_(stored_columns(generator_, format)),
        file_(path) {
    file_.add_attribute(file_.root(), kSyntheticAttribute, "made by calsweep simulate");
    file_.add_attribute(file_.root(), "format_version", 1);
    results::DatasetLayout layout{.rows = static_cast<std::uint64_t>(rows_)};
    if (gzip_)
      layout = {layout.rows, static_cast<std::uint64_t>(block_rows(0)), results::kGzipLevel};
    for (const StoredColumn& column : columns_) {
      datasets_.push_back(file_.add_dataset(file_.root(), column.name, column.type.get(), layout));
      if (column.name != "time" && column.name != "deadline") continue;
      file_.add_attribute(datasets_.back().get(), "units", "seconds since 1970-01-01");
    }
  }

  /// In each round one task writes the last round's blocks while the others make the next.
  /// Returns the number of rows.
  std::int64_t write(int threads) {
    const std::int64_t blocks = (rows_ + kBlockRows - 1) / kBlockRows;
    const std::int64_t batch = std::min(4 * threads, 64);
    std::vector<Block> making;
    std::vector<Block> made;
    for (std::int64_t first = 0; first < blocks + batch; first += batch) {
      making.resize(std::clamp<std::int64_t>(blocks - first, 0, batch), Block(columns_.size()));
      runtime::parallel_for(making.size() + 1, threads, [&](std::size_t task, int) {
        if (task > 0) return make_block(first + task - 1, making[task - 1]);
        for (std::size_t at = 0; at < made.size(); ++at) write_block(first - batch + at, made[at]);
      });
      std::swap(making, made);
    }
    for (runtime::Hdf5Handle& dataset : datasets_) file_.close(dataset);
    file_.finish();
    return rows_;
  }

 private:
  [[nodiscard]] std::int64_t block_rows(std::int64_t index) const {
    return std::min(kBlockRows, rows_ - index * kBlockRows);
  }

  void make_block(std::int64_t index, Block& block) const {
    const std::int64_t count = block_rows(index);
    for (std::size_t at = 0; at < block.size(); ++at) block[at].resize(count * columns_[at].width);
    std::vector<SimulatedRow> rows;
    for (std::int64_t done = 0; done < count; done += kRowsInCache) {
      rows.resize(std::min(kRowsInCache, count - done));
      generator_.fill(index * kBlockRows + done, rows);
      for (std::size_t at = 0; at < block.size(); ++at) {
        columns_[at].store(rows, &block[at][done * columns_[at].width]);
      }
    }
    for (std::size_t at = 0; gzip_ && at < block.size(); ++at) {
      results::shuffle_and_deflate(block[at], columns_[at].width, block_rows(0));
    }
  }

  void write_block(std::int64_t index, const Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      const hid_t dataset = datasets_[at].get();
      if (gzip_) {
        file_.write_filtered_chunk(dataset, index * kBlockRows, block[at]);
      } else {
        file_.write_rows(dataset, index * kBlockRows, block_rows(index), block[at].data());
      }
    }
  }

  RowGenerator generator_;
  std::int64_t rows_;
  bool gzip_;
  std::vector<StoredColumn> columns_;
  results::Hdf5Writer file_;
  std::vector<runtime::Hdf5Handle> datasets_;
};

void check_destination(const fs::path& file, bool replace) {
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(file, ignored))) return;
  const bool synthetic =
      fs::is_regular_file(file, ignored) && results::read_root_attribute(file, kSyntheticAttribute);
  if (synthetic && replace) return;
  throw InputError(fmt::format(
      "--out {} exists{}.", printable(file.string()),
      synthetic ? ": add --force to replace it, or choose another name"
                : " and is no synthetic archive, so even --force does not replace it: choose "
                  "another name"));
}

}  // namespace

std::int64_t write_simulated_archive(const Simulation& simulation, const ArchiveFormat& format,
                                     const fs::path& file, bool replace, int threads) {
  results::prepare_hdf5();
  const fs::path destination = results::resolve_destination(file);
  check_destination(destination, replace);
  const results::StagingFolder staging(destination);
  const fs::path staged = staging.path() / destination.filename();
  const std::int64_t rows =
      ArchiveWriter(simulation, format, staged).write(runtime::threads_or_granted(threads));
  std::error_code error;
  fs::create_directories(destination.parent_path(), error);
  if (!error) fs::rename(staged, destination, error);
  if (error) results::throw_write_error(destination, error.message());
  staging.remove_abandoned();
  return rows;
}

}  // namespace calsweep::apps

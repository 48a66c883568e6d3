#include "archive/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "archive/hdf5/hdf5_source.hpp"
#include "archive/input_file.hpp"
#include "archive/text/text_source.hpp"
#include "kernels/parallel.hpp"

namespace calsweep {

namespace {

struct OtherFormat {
  std::string_view signature;
  std::string_view advice;
};

constexpr std::array<OtherFormat, 10> kOtherFormats = {{
    {"PAR1", "a Parquet file. Convert it with pandas: read_parquet(...).to_csv(..., index=False)"},
    {"ARROW1", "an Arrow file. Convert it with pandas: read_feather(...).to_csv(..., index=False)"},
    {"PK\x03\x04", "a workbook or a zip file. Save the sheet as CSV, or unzip it"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook. Save the sheet as CSV"},
    {"CDF\x01", "classic netCDF. Convert it with nccopy -k netCDF-4"},
    {"CDF\x02", "classic netCDF. Convert it with nccopy -k netCDF-4"},
    {"BZh91AY", "compressed with bzip2. Decompress it, or use gzip"},
    {"MATLAB 5.0", "an older MAT-file. Save it with the option -v7.3"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd. Decompress it, or use gzip"},
    {"\xFD\x37zXZ", "compressed with xz. Decompress it, or use gzip"},
}};

}  // namespace

bool is_hdf5(const std::filesystem::path& file) {
  const InputFile input(file);
  if (input.size() == 0) throw InputError(fmt::format("{} is empty.", file.string()));
  const auto bytes_at = [&](std::uint64_t offset) {
    std::string bytes(std::min<std::uint64_t>(16, input.size() - offset), '\0');
    read_exactly(input.descriptor(), file.string(), offset, bytes);
    return bytes;
  };
  // A user block of 512 bytes or any larger power of two may come first.
  for (std::uint64_t offset = 0; offset < input.size(); offset = std::max(512UL, 2 * offset)) {
    if (bytes_at(offset).starts_with("\x89HDF\r\n\x1A\n")) return true;
  }
  const std::string start = bytes_at(0);
  for (const auto& [signature, advice] : kOtherFormats) {
    if (start.starts_with(signature))
      throw InputError(fmt::format("{} is {}.", file.string(), advice));
  }
  if (file.extension() == ".h5" || file.extension() == ".hdf5") {
    throw InputError(fmt::format(
        "{} is not an HDF5 file. If it is text, rename it; else copy it again.", file.string()));
  }
  return false;
}

std::unique_ptr<Source> open_source(const std::filesystem::path& file,
                                    const InputSettings& settings) {
  return is_hdf5(file) ? open_hdf5_source(file, settings) : open_text_source(file, settings);
}

void read_row_ranges(std::uint64_t rows, std::size_t batch_rows, std::uint64_t aligned_rows,
                     const ReadOptions& options, const BatchConsumer& consume,
                     const std::function<void(Batch& batch, int worker)>& fill) {
  const std::uint64_t begin = rows * options.part / options.parts;
  const std::uint64_t end = rows * (options.part + 1) / options.parts;
  if (begin == end) return;
  batch_rows = std::clamp<std::size_t>(options.chunk_rows, 1, batch_rows);
  // Long stripes seldom cut a stored chunk in two; short ones keep every worker busy.
  const std::uint64_t wanted =
      std::clamp<std::uint64_t>((end - begin) / 64, batch_rows, 16 * batch_rows);
  const std::uint64_t stripe = (wanted + aligned_rows - 1) / aligned_rows * aligned_rows;
  const std::uint64_t first_stripe = begin / stripe;
  const auto read_stripe = [&](std::size_t index, int worker) {
    const std::uint64_t start = (first_stripe + index) * stripe;
    const std::uint64_t stop = std::min(end, start + stripe);
    Batch batch;
    for (std::uint64_t row = std::max(begin, start); row < stop; row += batch.rows) {
      batch.first_row = row;
      batch.rows = std::min<std::uint64_t>(batch_rows, stop - row);
      batch.share = static_cast<double>(batch.rows) / static_cast<double>(end - begin);
      batch.columns.clear();
      fill(batch, worker);
      consume(batch, worker);
    }
  };
  parallel_for((end - 1) / stripe - first_stripe + 1, options.threads, read_stripe);
}

std::uint64_t common_length(const Source& source, std::span<const ColumnRequest> requests,
                            const std::function<std::uint64_t(std::size_t column)>& length_of) {
  const std::size_t first = requests.front().column;
  for (const ColumnRequest& request : requests) {
    if (length_of(request.column) == length_of(first)) continue;
    throw InputError(fmt::format(
        "{}: column {} has {} rows, but column {} has {}. The columns must have one length.",
        source.name, in_quotes(source.columns[first].name), length_of(first),
        in_quotes(source.columns[request.column].name), length_of(request.column)));
  }
  return length_of(first);
}

std::string place_text(bool is_text, std::uint64_t place) {
  if (is_text) return fmt::format("line {}", place);
  return fmt::format("row {} (index {})", place + 1, place);
}

}  // namespace calsweep

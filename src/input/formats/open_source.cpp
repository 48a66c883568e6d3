#include "input/formats/open_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "input/formats/arrow/file_table.hpp"
#include "input/formats/hdf5/hdf5_source.hpp"
#include "input/formats/text/text_source.hpp"
#include "input/source/input_file.hpp"

namespace calsweep::input {

namespace {

struct OtherFormat {
  std::string_view signature;
  std::string_view advice;
};

constexpr std::string_view kNumpyAdvice =
    "a NumPy file. Pass its arrays to calsweep.analyze in Python, or store them with h5py";
constexpr std::string_view kPickleAdvice =
    "a Python pickle, which is not safe to open. Load it in Python and pass it to calsweep.analyze";

constexpr std::array<OtherFormat, 15> kOtherFormats = {{
    {std::string_view("FEA1\0", 5),
     "Feather's first version. Read it and write it again with pandas"},
    {"PK\x03\x04", "a workbook or a zip file. Save the sheet as CSV, or unzip it"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook. Save the sheet as CSV"},
    {"CDF\x01", "classic netCDF. Convert it with nccopy -k netCDF-4"},
    {"CDF\x02", "classic netCDF. Convert it with nccopy -k netCDF-4"},
    {"BZh91AY", "compressed with bzip2. Decompress it, or use gzip or zstd"},
    {"MATLAB 5.0", "an older MAT-file. Save it with the option -v7.3"},
    {"\x93NUMPY", kNumpyAdvice},
    {"\x80\x02", kPickleAdvice},
    {"\x80\x03", kPickleAdvice},
    {"\x80\x04", kPickleAdvice},
    {"\x80\x05", kPickleAdvice},
    {"SQLite format 3", "an SQLite database. Export its table as CSV"},
    {"Obj\x01", "an Avro file. Convert it to Parquet"},
    {"\xFD\x37zXZ", "compressed with xz. Decompress it, or use gzip or zstd"},
}};

std::string bytes_at(const InputFile& input, const std::filesystem::path& file,
                     std::uint64_t offset) {
  std::string bytes(std::min<std::uint64_t>(16, input.size() - offset), '\0');
  read_exactly(input.descriptor(), file.string(), offset, bytes);
  return bytes;
}

}  // namespace

bool is_hdf5(const std::filesystem::path& file) {
  const InputFile input(file);
  if (input.size() == 0) throw InputError(fmt::format("{} is empty.", file.string()));
  const std::string start = bytes_at(input, file, 0);
  if (arrow_format_of(start)) return false;
  // A user block of 512 bytes or any larger power of two may come first.
  for (std::uint64_t offset = 0; offset < input.size(); offset = std::max(512UL, 2 * offset)) {
    if (bytes_at(input, file, offset).starts_with("\x89HDF\r\n\x1A\n")) return true;
  }
  if (file.extension() == ".npz")
    throw InputError(fmt::format("{} is {}.", file.string(), kNumpyAdvice));
  for (const auto& [signature, advice] : kOtherFormats) {
    if (start.starts_with(signature))
      throw InputError(fmt::format("{} is {}.", file.string(), advice));
  }
  if (file.extension() == ".h5" || file.extension() == ".hdf5") {
    throw InputError(fmt::format(
        "{} is not an HDF5 file. If it is text, rename it; else copy it again.", file.string()));
  }
  if (file.extension() == ".parquet") {
    throw InputError(fmt::format(
        "{} is encrypted, or is not a Parquet file. If it is text, rename it; else write it again.",
        file.string()));
  }
  if (file.extension() == ".arrows" || file.extension() == ".arrow") {
    throw InputError(fmt::format(
        "{} is no Arrow file, or has the stream format of before Arrow 0.15. Read it and write it "
        "again with pyarrow.",
        file.string()));
  }
  return false;
}

std::unique_ptr<Source> open_source(const std::filesystem::path& file,
                                    const InputSettings& settings) {
  if (is_hdf5(file)) return open_hdf5_source(file, settings);
  const std::optional<ArrowFormat> arrow = arrow_format_of(bytes_at(InputFile(file), file, 0));
  return arrow ? open_arrow_file(file, *arrow, settings) : open_text_source(file, settings);
}

}  // namespace calsweep::input

#include "input/formats/arrow/file_table.hpp"

#include <fmt/format.h>

#include <new>
#include <stdexcept>

#include "core/printable.hpp"
#include "input/formats/arrow/arrow_table.hpp"
#include "input/formats/arrow/plugin_loader.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

class FileTable final : public ArrowTable {
 public:
  FileTable(const std::filesystem::path& path, ArrowFormat format)
      : format_name_(format == ArrowFormat::parquet ? "Parquet" : "Arrow") {
    name = path.string();
    const ArrowFileOpener open = load_arrow_plugin(fmt::format("{} is {}", name, format_name_));
    explaining([&] {
      file_.reset(open(path.c_str(), format));
      file_->export_schema(&schema);
      std::uint64_t total = 0;
      for (const std::uint64_t rows : file_->piece_rows) {
        if (rows > kMaxRows - total)
          throw std::runtime_error("it claims an impossible number of rows");
        total += piece_rows.emplace_back(rows);
      }
    });
    if (file_->lacks_end_marker) {
      warnings.push_back(fmt::format(
          "{} lacks the mark that ends an Arrow stream, so its last rows may be missing. Check "
          "that its writer has finished.",
          name));
    }
  }

  [[nodiscard]] PieceReader open_piece(std::size_t piece, std::span<const int> fields,
                                       std::size_t batch_rows) const override {
    const std::string where =
        piece_rows.size() > 1 || format_name_ == "Parquet"
            ? fmt::format(" in {} {}", format_name_ == "Parquet" ? "row group" : "batch", piece + 1)
            : "";
    ArrowFile::Reader reader;
    explaining([&] { reader = file_->open_piece(piece, fields, batch_rows); }, where);
    return [this, reader, where]() -> Records {
      const auto array = std::make_shared<Owned<ArrowArray>>();
      explaining([&] { reader(array.get()); }, where);
      if (array->release == nullptr) return {};
      return {array, {array->children, array->children + array->n_children}};
    };
  }

  [[nodiscard]] std::size_t reader_bytes(std::span<const int> fields) const override {
    std::size_t bytes = 0;
    explaining([&] { bytes = file_->reader_bytes(fields, kBatchRows); });
    return bytes;
  }

 private:
  void explaining(const std::function<void()>& action, std::string_view where = {}) const {
    try {
      action();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      const std::string_view reason = error.what();
      const bool is_sound = dynamic_cast<const std::domain_error*>(&error) != nullptr;
      throw InputError(fmt::format(
          "{} cannot be read as {}{}: {}. {}", name, format_name_, where,
          printable(
              reason.substr(0, std::min(reason.find_last_not_of(". \n") + 1, reason.find('\n')))),
          is_sound ? "Apache Arrow lacks that feature: cast or drop the column, and write it again."
                   : "It is damaged or incomplete: copy or write it again."));
    }
  }

  std::string_view format_name_;
  std::unique_ptr<ArrowFile> file_;
};

}  // namespace

std::optional<ArrowFormat> arrow_format_of(std::string_view start) {
  if (start.starts_with("PAR1")) return ArrowFormat::parquet;
  if (start.starts_with("ARROW1")) return ArrowFormat::ipc_file;
  if (start.starts_with("\xFF\xFF\xFF\xFF")) return ArrowFormat::ipc_stream;
  return std::nullopt;
}

std::unique_ptr<Source> open_arrow_file(const std::filesystem::path& file, ArrowFormat format,
                                        const InputSettings& settings) {
  return open_arrow_source(std::make_shared<const FileTable>(file, format), settings);
}

}  // namespace calsweep::input

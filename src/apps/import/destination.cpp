#include "apps/import/destination.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "input/checksum.hpp"
#include "input/formats/hdf5/hdf5_source.hpp"
#include "input/formats/hdf5/library.hpp"
#include "input/formats/open_source.hpp"
#include "input/source/input_file.hpp"
#include "results/files/write_error.hpp"
#include "runtime/durable.hpp"

namespace calsweep::apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSourcesAttribute = "calsweep_sources";
constexpr std::array<std::string_view, 3> kTypeAttributes = {"_FillValue", "label_places",
                                                             "decimal_mark"};

std::optional<fs::file_time_type> time_written(const fs::path& path) {
  std::error_code error;
  const auto time = fs::last_write_time(path, error);
  return error ? std::nullopt : std::optional(time);
}

herr_t copy_attribute(hid_t from, const char* name, const H5A_info_t*, void* target) {
  const hid_t to = *static_cast<hid_t*>(target);
  if (H5Aexists(to, name) > 0 || std::ranges::count(kTypeAttributes, name) > 0) return 0;
  const runtime::Hdf5Handle old(H5Aopen(from, name, H5P_DEFAULT));
  const runtime::Hdf5Handle type(H5Tcopy(runtime::Hdf5Handle(H5Aget_type(old.get())).get()));
  const runtime::Hdf5Handle space(H5Aget_space(old.get()));
  const runtime::Hdf5Handle copy(
      H5Acreate2(to, name, type.get(), space.get(), H5P_DEFAULT, H5P_DEFAULT));
  if (!copy) return -1;
  std::vector<char> bytes(H5Sget_simple_extent_npoints(space.get()) * H5Tget_size(type.get()) + 1);
  if (H5Aread(old.get(), type.get(), bytes.data()) < 0) return -1;
  const herr_t status = H5Awrite(copy.get(), type.get(), bytes.data());
#if H5_VERSION_GE(1, 12, 0)
  H5Treclaim(type.get(), space.get(), H5P_DEFAULT, bytes.data());
#else
  H5Dvlen_reclaim(type.get(), space.get(), H5P_DEFAULT, bytes.data());
#endif
  return status;
}

}  // namespace

Destination::Destination(const ImportJob& job)
    : path_(results::resolve_destination(job.out)),
      staging_(path_),
      written_at_(time_written(path_)),
      files_(job.files) {
  const std::string shown = job.out.string();
  if (job.append && !written_at_) {
    throw InputError(
        fmt::format("There is no {} to append to. Leave out --append to make it.", shown));
  }
  if (written_at_) {
    const input::InputFile start(path_);
    if (start.size() > 0 && input::is_hdf5(path_)) earlier_ = input::open_hdf5_file(path_);
    if (!earlier_ || H5Aexists(earlier_.get(), input::kArchiveVersionAttribute) <= 0) {
      throw InputError(fmt::format(
          "{} exists and was not made by import, so it is never changed. Choose another --out; "
          "analyze reads several files as one archive.",
          shown));
    }
    if (!job.append && !job.force) {
      throw InputError(
          fmt::format("{} exists. Pass --append to add to it, or --force to replace it.", shown));
    }
    if (!job.append) earlier_ = runtime::Hdf5Handle();
  }
  list_sources(job);
}

void Destination::list_sources(const ImportJob& job) {
  if (earlier_) sources_ = input::text_attribute(earlier_.get(), kSourcesAttribute);
  earlier_files_ = std::ranges::count(sources_, '\n');
  for (const fs::path& file : job.files) const input::InputFile readable(file);
  const std::vector<InputRecord> inputs = input::input_records(job.files);
  input::ReadOptions options;
  options.threads = job.threads;
  const std::vector<std::uint64_t> digests = input::digest_pieces(inputs, options);
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const std::string checksum = input::checksum_text(inputs[at].bytes, digests[at]);
    if (!job.force && sources_.find(checksum) != std::string::npos) {
      throw InputError(fmt::format(
          "{} is the same as a file that is already imported, so its rows would count twice. Leave "
          "it out, or pass --force.",
          inputs[at].name));
    }
    sources_ += fmt::format("{} {}\n", checksum, printable(job.files[at].filename().string()));
  }
}

void Destination::describe(results::Hdf5Writer& file,
                           std::span<const std::uint64_t> end_rows) const {
  std::vector<input::ImportedFile> imported;
  if (earlier_) {
    imported = input::parse_imported_files(
        input::text_attribute(earlier_.get(), input::kImportedFilesAttribute));
    if (imported.empty() || imported.back().end_row < end_rows[0])
      imported.push_back({end_rows[0], path_.filename()});
  }
  for (std::size_t at = 0; at < files_.size(); ++at) {
    const fs::path path = fs::absolute(files_[at]).lexically_normal();
    imported.push_back(
        {end_rows.last(files_.size())[at], path.lexically_relative(path_.parent_path())});
  }
  file.add_attribute(file.root(), input::kImportedFilesAttribute,
                     input::imported_files_text(imported));
  file.add_attribute(file.root(), input::kArchiveVersionAttribute, input::kArchiveVersion);
  file.add_attribute(file.root(), kSourcesAttribute, sources_);
  keep_attributes(".", file.root());
}

void Destination::keep_attributes(const std::string& name, hid_t object) const {
  if (!earlier_ || (name != "." && H5Lexists(earlier_.get(), name.c_str(), H5P_DEFAULT) <= 0))
    return;
  if (H5Aiterate_by_name(earlier_.get(), name.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
                         copy_attribute, &object, H5P_DEFAULT) < 0) {
    results::throw_write_error(path_, runtime::hdf5_error_text());
  }
}

void Destination::commit() const {
  // The rows must be on the disk before they replace the only other copy.
  std::error_code error = runtime::sync_contents(staged());
  if (error) results::throw_write_error(path_, error.message());
  if (written_at_) fs::permissions(staged(), fs::status(path_, error).permissions(), error);
  fs::create_directories(path_.parent_path(), error);
  // Two imports that end together take turns, where the file system has locks.
  const int folder = ::open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  ::flock(folder, LOCK_EX);
  const bool untouched = time_written(path_) == written_at_;
  if (untouched && !error) error = runtime::rename_durably(staged(), path_);
  ::close(folder);
  if (!untouched) {
    throw InputError(fmt::format(
        "Another program wrote {} during the import, and it is left as that made it. Run again.",
        path_.string()));
  }
  if (error) results::throw_write_error(path_, error.message());
  staging_.remove_abandoned();
}

}  // namespace calsweep::apps

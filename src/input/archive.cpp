#include "input/archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/words.hpp"
#include "input/checksum.hpp"
#include "input/decode/row_decoder.hpp"
#include "input/formats/open_source.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

using SourceOpener = std::function<std::unique_ptr<Source>(std::size_t, const InputSettings&)>;

/// Sources that are read in turn. Only one is open at a time, as there may be thousands.
class SourceArchive final : public Archive {
 public:
  SourceArchive(std::size_t count, SourceOpener open, const InputPlan& plan,
                const ExtraColumns& extra)
      : open_(std::move(open)), settings_(plan), extra_(extra) {
    for (std::size_t at = 0; at < count; ++at) {
      const SourceSize size = open_at(at);
      files_.push_back({source_->name, source_->is_text});
      rows_.push_back(size.rows);
      size_.rows += size.rows;
      size_.row_bytes = std::max(size_.row_bytes, size.row_bytes);
      size_.fixed_bytes = std::max(size_.fixed_bytes, size.fixed_bytes);
      size_.most_workers = std::max(at == 0 ? 1 : size_.most_workers, size.most_workers);
      linked_.insert(linked_.end(), source_->linked_files.begin(), source_->linked_files.end());
      warnings_.insert(warnings_.end(), source_->warnings.begin(), source_->warnings.end());
    }
  }

  /// The checksums are of these files, and of those that they link to.
  void record_inputs(std::span<const std::filesystem::path> files) {
    inputs_ = input_records(files, linked_);
  }

  [[nodiscard]] std::string cluster_column() const override { return cluster_; }
  [[nodiscard]] std::uint64_t expected_rows() const override { return size_.rows; }

  [[nodiscard]] std::size_t read_bytes(const ReadOptions& options) const override {
    const std::size_t rows = std::min(options.chunk_rows, kBatchRows);
    return std::min<std::uint64_t>(options.threads, size_.most_workers) *
           (rows * (size_.row_bytes + decoded_row_bytes(uses_)) + size_.fixed_bytes +
            (std::size_t{1} << 19));
  }

  ReadReport read(const ReadOptions& options, const ChunkConsumer& consume) override {
    Audit audit = empty_audit();
    read_rows(options, consume, audit);
    audit.digests = digest_pieces(inputs_, options);
    if (options.parts == 1) return conclude(audit);
    ReadReport report;
    report.partial = audit.pack();
    return report;
  }

  [[nodiscard]] ReadReport merge(std::span<const std::string> partials) const override {
    Audit audit = empty_audit();
    for (const std::string& bytes : partials) {
      Audit part = empty_audit();
      part.unpack(bytes);
      audit.merge(part);
    }
    return conclude(audit);
  }

 private:
  SourceSize open_at(std::size_t at) {
    source_.reset();
    source_ = open_(at, settings_);
    open_index_ = at;
    const auto is_present = [&](const ColumnUse& use) {
      return has_column(source_->columns, use.name);
    };
    if (!std::ranges::all_of(
            column_uses(settings_.plan, cluster_name(*source_, settings_.plan), extra_),
            is_present)) {
      source_->find_every_column();
    }
    const std::string cluster = cluster_name(*source_, settings_.plan);
    if (uses_.empty()) {
      cluster_ = cluster;
      uses_ = column_uses(settings_.plan, cluster_, extra_);
    } else if (cluster_.empty() != cluster.empty()) {
      throw InputError(
          fmt::format("Of {} and {}, only one has the column {}. Add it, or choose with --cluster.",
                      files_[0].name, source_->name, in_quotes(cluster_ + cluster)));
    }
    requests_ = column_requests(*source_, column_uses(settings_.plan, cluster, extra_));
    for (std::size_t use = 0; use < uses_.size(); ++use) {
      if (uses_[use].role == Role::time) source_->sample_column(requests_[use].column);
    }
    return source_->select(requests_);
  }

  void read_rows(const ReadOptions& options, const ChunkConsumer& consume, Audit& audit) {
    std::vector<RowDecoder> decoders(options.threads, RowDecoder(settings_, uses_));
    std::mutex progress_mutex;
    double rows_done = 0;
    for (std::size_t at = 0; at < files_.size(); ++at) {
      if (at != open_index_ || !source_) open_at(at);
      for (RowDecoder& decoder : decoders) decoder.start_file(*source_, at, requests_);
      source_->read(options, [&](const Batch& batch, int worker) {
        if (RowChunk* chunk = decoders[worker].decode(batch)) consume(*chunk, worker);
        if (!options.progress) return;
        const std::scoped_lock lock(progress_mutex);
        rows_done += batch.share * static_cast<double>(rows_[at]);
        options.progress(std::min(1.0, rows_done / std::max<double>(1, size_.rows)));
      });
    }
    source_.reset();
    for (const RowDecoder& decoder : decoders) audit.merge(decoder.audit());
  }

  [[nodiscard]] Audit empty_audit() const {
    return {
        {}, std::vector<ColumnFaults>(uses_.size()), std::vector<std::uint64_t>(inputs_.size())};
  }

  [[nodiscard]] ReadReport conclude(const Audit& audit) const {
    const Verdict verdict = judge(audit, uses_, files_, settings_);
    if (!verdict.refusals.empty()) {
      throw InputError(fmt::to_string(fmt::join(verdict.refusals, "\n  ")));
    }
    if (audit.totals.rows == 0 && !inputs_.empty()) {
      throw InputError(fmt::format("{} has no rows.", files_[0].name));
    }
    ReadReport report = {inputs_, audit.totals.rounded, warnings_, {}};
    report.warnings.insert(report.warnings.end(), verdict.warnings.begin(), verdict.warnings.end());
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
      report.inputs[at].checksum = checksum_text(inputs_[at].bytes, audit.digests[at]);
    }
    return report;
  }

  SourceOpener open_;
  InputSettings settings_;
  ExtraColumns extra_;
  std::string cluster_;
  std::vector<ColumnUse> uses_;

  std::vector<AuditedFile> files_;
  std::vector<std::uint64_t> rows_;
  SourceSize size_;
  std::vector<std::filesystem::path> linked_;
  std::vector<InputRecord> inputs_;
  std::vector<std::string> warnings_;

  std::unique_ptr<Source> source_;
  std::size_t open_index_ = 0;
  std::vector<ColumnRequest> requests_;
};

std::vector<ListedColumn> list_source(Source& source) {
  for (std::size_t at = 0; at < source.columns.size(); ++at) source.sample_column(at);
  std::vector<ListedColumn> listed;
  listed.reserve(source.columns.size());
  for (const ColumnInfo& column : source.columns) {
    const bool readable = column.obstacle.empty() && column.width == 1;
    listed.push_back(
        {column.name, column.kind, readable, readable && column.time_obstacle.empty()});
  }
  std::map<std::string, int> namesakes;
  for (const ListedColumn& column : listed) ++namesakes[folded_name(column.name)];
  for (ListedColumn& column : listed) {
    if (namesakes[folded_name(column.name)] > 1) column.readable = column.readable_as_time = false;
  }
  return listed;
}

void require_tables(const Origins& origins) {
  if (origins.forecasts.empty()) {
    throw InputError("There is no archive to read. Name at least one file.");
  }
}

}  // namespace

std::unique_ptr<Archive> open_archive(const Origins& origins, const InputPlan& plan,
                                      const ExtraColumns& extra) {
  require_tables(origins);
  const auto open = [origins](std::size_t at, const InputSettings& settings) {
    return origins.forecasts[at].open(settings);
  };
  auto archive = std::make_unique<SourceArchive>(origins.forecasts.size(), open, plan, extra);
  std::vector<std::filesystem::path> files;
  for (const Origin& origin : origins.forecasts) {
    if (!origin.file.empty()) files.push_back(origin.file);
  }
  archive->record_inputs(files);
  return archive;
}

std::vector<ListedColumn> list_columns(const Origins& origins, const InputPlan& plan) {
  require_tables(origins);
  const InputSettings settings(plan);
  std::vector<ListedColumn> shared = list_source(*origins.forecasts[0].open(settings));
  for (const Origin& origin : std::span(origins.forecasts).subspan(1)) {
    const std::vector<ListedColumn> listed = list_source(*origin.open(settings));
    std::erase_if(shared,
                  [&](const ListedColumn& column) { return !kind_of(listed, column.name); });
    for (ListedColumn& column : shared) {
      const ListedColumn& here = *listed_column(listed, column.name);
      column.readable &= here.readable;
      column.readable_as_time &= here.readable_as_time;
    }
  }
  return shared;
}

}  // namespace calsweep::input

#include "input/archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "input/decode/row_decoder.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

const Origins& with_tables(const Origins& origins) {
  if (origins.forecasts.empty()) {
    throw InputError("There is no archive to read. Name at least one file.");
  }
  return origins;
}

/// Smaller files can be alike by chance.
constexpr std::uint64_t kRowsThatProveCopy = 20;

}  // namespace

Archive::Archive(const Origins& origins, const InputPlan& plan, ExtraColumns extra)
    : reshaper_(with_tables(origins), plan),
      settings_(reshaper_.settings()),
      extra_(std::move(extra)) {
  std::vector<std::filesystem::path> named;
  std::vector<std::filesystem::path> linked;
  for (const Origin& table : origins.forecasts) {
    if (!table.file.empty()) named.push_back(table.file);
  }
  watch_.add(named);
  watch_.add(reshaper_.question_files());
  for (std::size_t at = 0; at < origins.forecasts.size(); ++at) {
    const SourceSize size = open_at(at);
    files_.push_back({source_->name, source_->is_text});
    rows_.push_back(size.rows);
    size_.rows += size.rows;
    size_.row_bytes = std::max(size_.row_bytes, size.row_bytes);
    size_.batch_rows = at == 0 ? size.batch_rows : std::max(size_.batch_rows, size.batch_rows);
    size_.fixed_bytes = std::max(size_.fixed_bytes, size.fixed_bytes);
    size_.most_workers = std::max(at == 0 ? 1 : size_.most_workers, size.most_workers);
    linked.insert(linked.end(), source_->linked_files.begin(), source_->linked_files.end());
    take_warnings(*source_, warnings_);
  }
  watch_.add(linked);
  watch_.add(reshaper_.question_files());  // Now with those that they link to.
  has_files_ = !named.empty();
  inputs_ = input_records(named, linked, reshaper_.question_files());
}

std::size_t Archive::read_bytes(const ReadOptions& options) const {
  const std::size_t rows = std::min(options.chunk_rows, size_.batch_rows);
  return std::min<std::uint64_t>(options.threads, size_.most_workers) *
         (rows * (size_.row_bytes + decoded_row_bytes(uses_)) + size_.fixed_bytes +
          (std::size_t{1} << 19));
}

ReadReport Archive::read(const ReadOptions& options, const ChunkConsumer& consume) {
  Audit audit = empty_audit();
  try {
    read_rows(options, consume, audit);
    if (options.takes_checksums) audit.digests = digest_pieces(inputs_, options);
  } catch (const InputError&) {
    watch_.require_unchanged();  // That would be the cause.
    throw;
  }
  watch_.require_unchanged();
  if (options.parts == 1) return conclude(audit);
  ReadReport report;
  report.partial = audit.pack();
  return report;
}

ReadReport Archive::merge(std::span<const std::string> partials) const {
  Audit audit = empty_audit();
  for (const std::string& bytes : partials) {
    Audit part = empty_audit();
    part.unpack(bytes);
    audit.merge(part);
  }
  return conclude(audit);
}

SourceSize Archive::open_at(std::size_t at) {
  source_.reset();
  std::vector<std::string> wanted;
  const std::string& named = settings_.plan.cluster;
  for (ColumnUse& use : column_uses(settings_.plan, named == "none" ? "" : named, extra_)) {
    wanted.push_back(std::move(use.name));
  }
  source_ = reshaper_.open(at, wanted);
  open_index_ = at;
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

void Archive::read_rows(const ReadOptions& options, const ChunkConsumer& consume, Audit& audit) {
  std::vector<RowDecoder> decoders(options.threads, RowDecoder(settings_, uses_));
  std::mutex progress_mutex;
  double rows_done = 0;
  for (std::size_t at = 0; at < files_.size(); ++at) {
    if (at != open_index_ || !source_) open_at(at);
    for (RowDecoder& decoder : decoders) decoder.start_file(*source_, at, requests_);
    source_->read(options, [&](const ColumnBatch& batch, int worker) {
      if (RowChunk* chunk = decoders[worker].decode(batch)) consume(*chunk, worker);
      if (!options.progress) return;
      const std::scoped_lock lock(progress_mutex);
      rows_done += batch.share * static_cast<double>(rows_[at]);
      options.progress(std::min(1.0, rows_done / std::max<double>(1, size_.rows)));
    });
    take_warnings(*source_, warnings_);
  }
  source_.reset();
  for (const RowDecoder& decoder : decoders) audit.merge(decoder.audit());
  audit.totals.reshaping = reshaper_.take_doubts();
}

Audit Archive::empty_audit() const {
  return {{},
          std::vector<ScaleClues>(files_.size()),
          std::vector<ScaleClues>(files_.size()),
          std::vector<ColumnFaults>(uses_.size()),
          std::vector<std::uint64_t>(inputs_.size())};
}

ReadReport Archive::conclude(const Audit& audit) const {
  const std::vector<std::string> doubts = reshaper_.judge(audit.totals.reshaping, files_);
  const Complaints complaints = judge(audit, uses_, files_, settings_);
  if (!complaints.refusals.empty()) {
    throw InputError(fmt::to_string(fmt::join(complaints.refusals, "\n  ")));
  }
  if (audit.totals.rows == 0 && has_files_) {
    throw InputError(fmt::format("{} has no rows.", files_[0].name));
  }
  ReadReport report = {inputs_, audit.totals.rounded, warnings_, {}};
  report.warnings.insert(report.warnings.end(), doubts.begin(), doubts.end());
  report.warnings.insert(report.warnings.end(), complaints.warnings.begin(),
                         complaints.warnings.end());
  for (std::size_t at = 0; at < inputs_.size(); ++at) {
    report.inputs[at].checksum = checksum_text(inputs_[at].bytes, audit.digests[at]);
  }
  const bool has_checksums = std::ranges::any_of(audit.digests, std::identity());
  if (has_checksums && !reshaper_.uses_names()) refuse_copies(report.inputs);
  return report;
}

void Archive::refuse_copies(std::span<const InputRecord> inputs) const {
  std::map<std::string, std::string> first_with;
  for (std::size_t at = 0; at < std::min(inputs.size(), rows_.size()); ++at) {
    const auto [first, is_new] = first_with.try_emplace(inputs[at].checksum, inputs[at].name);
    if (is_new || !inputs[at].role.empty() || rows_[at] < kRowsThatProveCopy) continue;
    throw InputError(fmt::format(
        "{} is a copy of {}, so its rows would count twice. Leave one out, or if each is a "
        "forecaster's, pass --by source_file.",
        inputs[at].name, first->second));
  }
}

std::vector<std::string> Archive::identities(std::span<const InputRecord> inputs) const {
  std::vector<std::string> identities;
  for (const InputRecord& input : inputs) {
    identities.push_back(
        fmt::format("{} {}", input.checksum,
                    input.role.empty() ? reshaper_.identity_of(identities.size()) : input.role));
  }
  std::ranges::sort(identities);
  return identities;
}

std::vector<ListedColumn> list_columns(const Origins& origins, const InputPlan& plan) {
  Reshaper reshaper(with_tables(origins), plan);
  std::vector<ListedColumn> shared = reshaper.list(0);
  for (std::size_t table = 1; table < origins.forecasts.size(); ++table) {
    const std::vector<ListedColumn> listed = reshaper.list(table);
    std::erase_if(shared,
                  [&](const ListedColumn& column) { return !kind_of(listed, column.name); });
    for (ListedColumn& column : shared) {
      const ListedColumn& here = *listed_column(listed, column.name);
      column.readable &= here.readable;
      column.readable_as_time &= here.readable_as_time;
      column.fits_forecasts &= here.fits_forecasts;
    }
  }
  return shared;
}

}  // namespace calsweep::input

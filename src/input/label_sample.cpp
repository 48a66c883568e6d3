#include "input/label_sample.hpp"

#include <algorithm>
#include <cmath>

#include "core/least_hashes.hpp"
#include "input/decode/labels.hpp"
#include "input/decode/row_decoder.hpp"
#include "input/reshape/reshaper.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

constexpr std::uint64_t kFirstRows = 1 << 16;
/// Few, since many columns are read at once.
constexpr std::size_t kRowsInChunk = 1 << 13;
constexpr std::size_t kReaderBytes = kSamplingBytes / 4 * 3;

struct EnoughRows {};

bool has_fractions(const Values& values, const ColumnInfo& column) {
  const auto is_fraction = [](double value) { return std::abs(value - std::trunc(value)) > 0; };
  if (const auto* numbers = std::get_if<std::span<const double>>(&values))
    return std::ranges::any_of(*numbers, is_fraction);
  const auto* texts = std::get_if<std::span<const std::string_view>>(&values);
  return texts != nullptr && std::ranges::any_of(*texts, [&](std::string_view text) {
           if (text.find_first_of(".,") == std::string_view::npos) return false;
           const auto number = parse_number(text, column.mark);
           return number && is_fraction(number->value);
         });
}

/// One thread's sample of one column.
class ColumnSampler {
 public:
  explicit ColumnSampler(const std::string& name) : sampled_{name} {}

  void add(const Values& values, const ColumnInfo& column, std::span<const ForecastKey> keys,
           std::vector<std::uint64_t>& hashes) {
    sampled_.has_fractions = sampled_.has_fractions || has_fractions(values, column) ||
                             !rows_with_lost_digits(values, column).empty();
    if (sampled_.has_fractions) return;
    hashes.resize(keys.size());
    hash_labels(values, column, hashes);
    const std::uint64_t no_label = hash_label("");
    for (std::size_t row = 0; row < keys.size(); ++row) {
      sampled_.has_gaps |= hashes[row] == no_label;
      if (hashes[row] > labels_.greatest_hash() || hashes[row] == no_label) continue;
      if (!is_resolved(keys[row])) continue;
      const std::int64_t event = outcome_of(keys[row]) == Outcome::yes ? 1 : 0;
      const std::int64_t residual =
          (event * kTicksInOne - tick_of(keys[row])) * SampledLabel::kUnitsInOne / kTicksInOne;
      SampledLabel label = {hashes[row], 1, event, residual, residual * residual};
      if (!labels_.has(label.hash))
        label_at(values, row, column).copy(label.text.data(), label.text.size() - 1);
      labels_.add(label);
    }
  }

  [[nodiscard]] SampledColumn sampled() const {
    return {sampled_.name, labels_.items(), sampled_.has_gaps, sampled_.has_fractions};
  }

 private:
  SampledColumn sampled_;
  LeastHashes<SampledLabel> labels_{SampledColumn::kMostLabels};
};

class Sampling {
 public:
  Sampling(const Origins& origins, const InputPlan& plan, std::span<const std::string> columns,
           ReadOptions options)
      : reshaper_(origins, plan),
        tables_(origins.forecasts.size()),
        names_(columns),
        options_(std::move(options)) {
    options_.chunk_rows = std::min(options_.chunk_rows, kRowsInChunk);
    samplers_.assign(options_.threads, {columns.begin(), columns.end()});
  }

  /// `most_rows` counts only on one thread.
  LabelSample sample(std::uint64_t most_rows) {
    LabelSample sample;
    try {
      for (std::size_t table = 0; table < tables_; ++table)
        add_rows(*reshaper_.open(table, names_), most_rows);
    } catch (const EnoughRows&) {
      sample.is_whole = false;
    } catch (const InputError&) {
      return {};
    }
    for (std::size_t at = 0; at < names_.size(); ++at) {
      SampledColumn& column = sample.columns.emplace_back(SampledColumn{names_[at]});
      for (const auto& of_thread : samplers_) column += of_thread[at].sampled();
    }
    return sample;
  }

 private:
  /// Adds the columns that can be read beside those of `requests`, in little memory. Returns their
  /// places in `names_`.
  std::vector<std::size_t> add_readable(Source& source,
                                        std::vector<ColumnRequest>& requests) const {
    std::vector<std::size_t> added;
    for (std::size_t at = 0; at < names_.size(); ++at) {
      std::vector<ColumnRequest> more = requests;
      try {
        more.push_back(find_column(source, names_[at], ""));
        if (source.select(more).fixed_bytes > kReaderBytes) continue;
      } catch (const InputError&) {
        continue;
      }
      requests = std::move(more);
      added.push_back(at);
    }
    return added;
  }

  void add_rows(Source& source, std::uint64_t& rows_left) {
    const std::vector<ColumnUse> uses = column_uses(reshaper_.settings().plan, "", {});
    std::vector<ColumnRequest> requests = column_requests(source, uses);
    const std::vector<std::size_t> added = add_readable(source, requests);
    if (added.empty()) return;
    source.select(requests);
    std::vector<RowDecoder> decoders(options_.threads, RowDecoder(reshaper_.settings(), uses));
    for (RowDecoder& decoder : decoders) decoder.start_file(source, 0, requests);
    source.read(options_, [&](const ColumnBatch& batch, int worker) {
      if (rows_left == 0) throw EnoughRows();
      if (options_.threads == 1) rows_left -= std::min<std::uint64_t>(rows_left, batch.rows);
      RowChunk* chunk = decoders[worker].decode(batch);
      for (std::size_t at = 0; chunk != nullptr && at < added.size(); ++at) {
        const std::size_t place = uses.size() + at;
        samplers_[worker][added[at]].add(batch.columns[place],
                                         source.columns[requests[place].column], chunk->keys,
                                         chunk->clusters);
      }
    });
  }

  Reshaper reshaper_;
  std::size_t tables_;
  std::span<const std::string> names_;
  ReadOptions options_;
  std::vector<std::vector<ColumnSampler>> samplers_;  ///< By thread and column.
};

}  // namespace

void SampledColumn::operator+=(const SampledColumn& more) {
  LeastHashes<SampledLabel> both(kMostLabels);
  both.add_all(labels);
  both.add_all(more.labels);
  labels = both.items();
  has_gaps |= more.has_gaps;
  has_fractions |= more.has_fractions;
}

LabelSample sample_first_labels(const Origins& origins, const InputPlan& plan,
                                std::span<const std::string> columns) {
  return Sampling(origins, plan, columns, {}).sample(kFirstRows);
}

LabelSample sample_labels(const Origins& origins, const InputPlan& plan,
                          std::span<const std::string> columns, const ReadOptions& options) {
  return Sampling(origins, plan, columns, options).sample(UINT64_MAX);
}

}  // namespace calsweep::input

#include "slicing/pairing.hpp"

#include <fmt/core.h>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "input/expressions/selection.hpp"

namespace calsweep::slicing {

std::string question_column(const Plan& plan, std::string_view cluster,
                            std::span<const input::ListedColumn> columns) {
  if (cluster.empty()) return {};
  std::string name(trimmed(plan.question));
  for (const char* usual : {"question", "question_id"}) {
    const input::ListedColumn* column = input::listed_column(columns, usual);
    if (name.empty() && column != nullptr && column->readable) name = usual;
  }
  return input::same_column(name, cluster, columns) ? "" : name;
}

void mix_in_labels(std::span<const std::uint64_t> labels, std::span<std::uint64_t> hashes) {
  for (std::size_t row = 0; row < hashes.size(); ++row)
    hashes[row] = hashes[row] * 0x9E37'79B9'7F4A'7C15 + labels[row];
}

std::optional<TimeUnit> time_block_unit(std::string_view text, std::string_view option) {
  constexpr std::string_view kPrefix = "time:";
  text = trimmed(text);
  if (!same_word(text.substr(0, kPrefix.size()), kPrefix)) return std::nullopt;
  return parse_time_unit(text.substr(kPrefix.size()), fmt::format("{} {}", option, kPrefix));
}

Pairing::Pairing(const Plan& plan, std::string_view cluster,
                 std::span<const input::ListedColumn> columns, input::ExtraColumns& extra) {
  if (plan.compare.empty()) {
    if (!plan.pair_by.empty()) throw InputError("--pair-by needs --compare.");
    return;
  }
  for (const std::string& column : plan.pair_by) {
    if (const auto unit = time_block_unit(column, "--pair-by")) {
      blocks_.push_back(*unit);
    } else if (input::same_column(column, plan.compare, columns)) {
      throw InputError(
          fmt::format("--pair-by names \"{}\", on which the sides of --compare differ.", column));
    } else {
      labels_.push_back(input::place_of_column(extra.labels, trimmed(column)));
    }
  }
  const std::string question = question_column(plan, cluster, columns);
  if (plan.pair_by.empty() && !question.empty()) {
    labels_.push_back(input::place_of_column(extra.labels, question));
  }

  const input::ListedColumn* time = input::listed_column(columns, plan.input.time);
  if (!blocks_.empty() || (time != nullptr && time->readable_as_time)) {
    const std::size_t known = extra.times.size();
    time_ = input::place_of_column(extra.times, plan.input.time);
    if (blocks_.empty() && time_ == known) extra.last_time = input::TimeNeed::optional;
  } else if (plan.pair_by.empty() && (time != nullptr || plan.input.time != InputPlan().time)) {
    notices_.push_back(
        fmt::format("No column \"{}\" can be read as times, so --compare matches whole questions.",
                    plan.input.time));
  }
}

void Pairing::fill_questions(input::RowChunk& chunk) const {
  if (!has_questions()) return;
  chunk.questions.assign(chunk.keys.size(), 0);
  for (const std::size_t label : labels_)
    mix_in_labels(chunk.labels[label].hashes, chunk.questions);
  std::vector<std::uint64_t> blocks;
  for (const TimeUnit unit : blocks_) {
    hash_time_blocks(chunk.times[time_.value_or(0)], unit, blocks);
    mix_in_labels(blocks, chunk.questions);
  }
}

}  // namespace calsweep::slicing

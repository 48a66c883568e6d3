// The columns by which --compare matches rows.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "input/source/column_kind.hpp"
#include "slicing/calendar.hpp"

namespace calsweep::slicing {

/// The unit of "time:month" and the like, or nothing if the text names a column.
std::optional<TimeUnit> time_block_unit(std::string_view text, std::string_view option);

/// Empty if the clusters serve as questions. `cluster` is as in InputPlan.
std::string question_column(const Plan& plan, std::string_view cluster,
                            std::span<const input::ListedColumn> columns);

/// Makes each row's hash depend on the hash of its label too.
void mix_in_labels(std::span<const std::uint64_t> labels, std::span<std::uint64_t> hashes);

class Pairing {
 public:
  Pairing() = default;
  /// Adds what it needs to `extra`, to which no time may be added afterwards. `cluster` is as in
  /// InputPlan.
  Pairing(const Plan& plan, std::string_view cluster, std::span<const input::ListedColumn> columns,
          input::ExtraColumns& extra);

  /// False if each cluster is one question.
  [[nodiscard]] bool has_questions() const { return !labels_.empty() || !blocks_.empty(); }
  /// The place of the time in a chunk, if there is one.
  [[nodiscard]] std::optional<std::size_t> time() const { return time_; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

  /// Gives each row a hash of its question, or of its columns of --pair-by.
  void fill_questions(input::RowChunk& chunk) const;

 private:
  std::vector<std::size_t> labels_;
  std::vector<TimeUnit> blocks_;
  std::optional<std::size_t> time_;
  std::vector<std::string> notices_;
};

}  // namespace calsweep::slicing

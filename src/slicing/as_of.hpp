// When the outcomes were collected, as the outcomes themselves show it. The latest forecast can be
// months from that day, either way.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/least_hashes.hpp"
#include "input/decode/row_chunk.hpp"

namespace calsweep::slicing {

/// The rows of one question that have one deadline.
struct DueQuestion {
  std::uint64_t hash;
  Time deadline;
  Time first_time, last_time;
  ForecastKey first;  ///< The earliest row's. Later forecasts may already know the outcome.

  void operator+=(const DueQuestion& more);
};

/// A sample of the questions that have a deadline.
class DueQuestions {
 public:
  struct Seen {
    std::vector<DueQuestion> questions;
    Time last_resolved = kNoTime;  ///< The latest deadline of any resolved row.

    void members(auto& visit) { visit(questions, last_resolved); }
  };

  /// The chunk's times are the deadlines, and then the forecasts' times if there are any.
  void add(const input::RowChunk& chunk);
  void add(const Seen& more);
  [[nodiscard]] Seen seen() const { return {sample_.items(), last_resolved_}; }

  /// The last deadline that is due. `kNoTime` if no resolved row has one.
  [[nodiscard]] Time as_of() const;

 private:
  static constexpr std::size_t kSampleSize = 8192;

  LeastHashes<DueQuestion> sample_{kSampleSize};
  Time last_resolved_ = kNoTime;
};

}  // namespace calsweep::slicing

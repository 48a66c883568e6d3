// The best-ranked texts that fit in a number of bytes.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>

namespace calsweep::results::report {

/// It keeps the longest run of lowest ranks that fits, in whatever order they are offered.
class RankedTexts {
 public:
  using Rank = std::array<std::size_t, 4>;

  explicit RankedTexts(std::size_t budget) : budget_(budget) {}

  /// Calls `make_text` only if the text might be kept. Ranks must differ.
  template <class MakeText>
  void offer(const Rank& rank, const MakeText& make_text) {
    if (first_dropped_ && rank > *first_dropped_) return;
    bytes_ += texts_.emplace(rank, make_text()).first->second.size();
    while (bytes_ > budget_) {
      const auto last = texts_.extract(std::prev(texts_.end()));
      bytes_ -= last.mapped().size();
      first_dropped_ = last.key();
    }
  }

  [[nodiscard]] std::size_t budget() const { return budget_; }
  [[nodiscard]] const std::map<Rank, std::string>& texts() const { return texts_; }

 private:
  std::size_t budget_;
  std::size_t bytes_ = 0;
  std::map<Rank, std::string> texts_;
  std::optional<Rank> first_dropped_;
};

}  // namespace calsweep::results::report

#include "reference_matches.hpp"

#include <algorithm>

namespace calsweep::test::reference {

std::vector<std::vector<Match>> matches_of(const Sample& first, const Sample& second) {
  using Days = std::map<double, Match>;
  std::map<std::int64_t, std::map<std::int64_t, Days>> clusters;
  for (const int side : {0, 1}) {
    const Sample& sample = side == 0 ? first : second;
    for (std::size_t at = 0; at < sample.outcome.size(); ++at) {
      if (sample.outcome[at] < 0) continue;
      const std::int64_t question = sample.question[at];
      const double day = sample.time.empty() ? 0 : std::floor(sample.time[at] / 86'400);
      clusters[sample.event.empty() ? question : sample.event[at]][question][day]
          .sides[side]
          .push_back(
              rows_of({{sample.probability[at]}, {sample.outcome[at]}, {question}}, true)[0]);
    }
  }
  std::vector<std::vector<Match>> found;
  for (const auto& [cluster, questions] : clusters) {
    std::vector<Match> matches;
    for (const auto& [question, days] : questions) {
      const std::size_t earlier = matches.size();
      Match whole = {{}, true};
      for (const auto& [day, match] : days) {
        if (match.pairs() > 0) matches.push_back(match);
        for (const int side : {0, 1}) {
          std::ranges::copy(match.sides[side], std::back_inserter(whole.sides[side]));
        }
      }
      if (matches.size() == earlier && whole.pairs() > 0) matches.push_back(whole);
    }
    if (!matches.empty()) found.push_back(matches);
  }
  return found;
}

}  // namespace calsweep::test::reference

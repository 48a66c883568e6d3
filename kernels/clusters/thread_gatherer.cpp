#include "kernels/clusters/thread_gatherer.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "core/contract.hpp"
#include "kernels/shared/row_runs.hpp"

namespace calsweep::kernels {
namespace {

/// So sparse a table seldom needs a second probe, which would be the main cost.
constexpr std::size_t kSlotsForHash = 4;

/// Calls `loop(format)`. The most common formats are constants there, and get loops of their
/// own.
template <class Loop>
void in_format(RowFormat format, const Loop& loop) {
  in_vectors([&] {
    if (format == RowFormat{.cluster = true}) return loop({.cluster = true});
    if (format == RowFormat{.atom = true, .cluster = true})
      return loop({.atom = true, .cluster = true});
    if (format == RowFormat{.cluster = true, .time = true})
      return loop({.cluster = true, .time = true});
    if (format == RowFormat{.atom = true, .cluster = true, .time = true})
      return loop({.atom = true, .cluster = true, .time = true});
    loop(format);
  });
}

}  // namespace

void HashNumbers::clear() {
  const std::size_t last_size = hashes.size();
  hashes.clear();
  resize(std::bit_ceil(kSlotsForHash * (last_size + 16)));
}

void HashNumbers::resize(std::size_t slots) {
  slots_.assign(slots, 0);
  mask_ = static_cast<std::uint32_t>(slots - 1);
  for (std::uint32_t number = 0; number < hashes.size(); ++number) {
    std::uint32_t slot = hashes[number] & mask_;
    while (slots_[slot] != 0) slot = (slot + 1) & mask_;
    slots_[slot] = number + 1;
  }
}

[[gnu::always_inline]] inline std::uint32_t HashNumbers::number_of(std::uint64_t hash) {
  std::uint32_t slot = hash & mask_;
  for (; slots_[slot] != 0; slot = (slot + 1) & mask_) {
    const std::uint32_t number = slots_[slot] - 1;
    if (hashes[number] == hash) return number;
  }
  hashes.push_back(hash);
  const auto count = static_cast<std::uint32_t>(hashes.size());
  slots_[slot] = count;
  if (kSlotsForHash * count > 2 * slots_.size()) resize(4 * slots_.size());
  return count - 1;
}

[[gnu::always_inline]] inline void ThreadGatherer::take_runs(Shard::Words stored, RowFormat format,
                                                             const SliceMap* only_in) {
  const RowFormat rest = format.without_cluster();
  const std::size_t stride = rest.words();
  std::uint32_t* next_word = next_word_;
  Run* next_run = next_run_;
  const auto take_row = [&](std::uint64_t cluster, const std::uint32_t* words)
      __attribute__((always_inline)) {
    const Row row = RowFormat{.atom = format.atom, .question = format.question}.read(words);
    if (format.atom && only_in != nullptr && only_in->of(row.atom).size == 0) return;
    const std::uint32_t question = questions_.number_of(
        format.question ? row.question + cluster * 0x9E37'79B9'7F4A'7C15 : cluster);
    if (format.question && question == cluster_of_question_.size())
      cluster_of_question_.push_back(clusters_.number_of(cluster));
    *next_run++ = {question, 1};
    // Two words at a time, with no call for so few.
    *next_word = *words;
    for (std::size_t at = stride % 2; at < stride; at += 2) memcpy(next_word + at, words + at, 8);
    next_word += stride;
  };
  for_each_run(
      stored, format, [&](RowRun run) __attribute__((always_inline)) {
        if (run.size == 1) {
          take_row(run.cluster, run.rows);
        } else if (format.question || only_in != nullptr) {
          for (std::size_t at = 0; at < run.size; ++at)
            take_row(run.cluster, run.rows + at * stride);
        } else {
          *next_run++ = {questions_.number_of(run.cluster), run.size};
          next_word = std::copy_n(run.rows, run.size * stride, next_word);
        }
      });
  next_word_ = next_word;
  next_run_ = next_run;
}

inline void ThreadGatherer::place_questions(bool has_questions, ClusterTable& table) {
  const std::size_t questions = questions_.hashes.size();
  places_.assign(questions, 0);
  std::size_t rows = 0;
  for (const Run run : std::span(runs_.data(), next_run_)) {
    places_[run.question] += run.size;
    rows += run.size;
  }
  if (has_questions) {
    // A counting sort of the questions by cluster.
    order_.resize(questions);
    std::vector<std::uint32_t> places(clusters_.hashes.size());
    for (const std::uint32_t cluster : cluster_of_question_) ++places[cluster];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (std::uint32_t question = 0; question < questions; ++question)
      order_[places[cluster_of_question_[question]]++] = question;
  }
  std::uint32_t* question_of = question_of_.room(rows);
  std::uint32_t* cluster_of = has_questions ? cluster_of_.room(rows) : question_of;
  for (std::uint32_t number = 0; number < questions; ++number) {
    const std::uint32_t question = has_questions ? order_[number] : number;
    const std::uint32_t size = std::exchange(places_[question], table.size);
    std::fill_n(question_of + table.size, size, number);
    if (has_questions) std::fill_n(cluster_of + table.size, size, cluster_of_question_[question]);
    table.size += size;
  }
  const std::vector<std::uint64_t>& hashes = (has_questions ? clusters_ : questions_).hashes;
  table.cluster_of = cluster_of;
  table.question_of = question_of;
  table.hashes = hashes.data();
  table.clusters = static_cast<std::uint32_t>(hashes.size());
}

[[gnu::always_inline]] inline void ThreadGatherer::move_rows(RowFormat format,
                                                             const ClusterTable table) {
  const RowFormat rest = format.without_cluster();
  const std::uint32_t* words = words_.data();
  std::uint32_t* places = places_.data();
  for (const Run run : std::span(runs_.data(), next_run_)) {
    const std::size_t first = std::exchange(places[run.question], places[run.question] + run.size);
    table.set(first, rest.read(words), format);
    for (std::size_t at = 1; at < run.size; ++at)
      table.set(first + at, rest.read(words + at * rest.words()), format);
    words += std::size_t{run.size} * rest.words();
  }
}

ClusterTable ThreadGatherer::gather(const ClusterShard& shard, const SliceMap& slices) {
  const std::size_t rows = std::reduce(shard.part_rows.begin(), shard.part_rows.end());
  expect(rows < std::size_t{1} << 31, "a table's rows can be numbered in 31 bits");
  next_word_ = words_.room(rows * shard.format.without_cluster().words());
  next_run_ = runs_.room(rows);
  questions_.clear();
  clusters_.clear();
  cluster_of_question_.clear();
  // A piece keeps all its rows, so that its cluster is in the table even if none is in the batch.
  const SliceMap* only_in =
      shard.all_rows || slices.has_every_atom || shard.piece != Piece::whole ? nullptr : &slices;
  for (std::size_t part = 0; part < shard.part_rows.size(); ++part) {
    shard.read(part, [&](Shard::Words stored) {
      in_format(shard.format, [&](RowFormat format) { take_runs(stored, format, only_in); });
    });
  }
  ClusterTable table;
  in_vectors([&] { place_questions(shard.format.question, table); });
  table.columns = columns_.room(device_, shard.format, table.size);
  in_format(shard.format, [&](RowFormat format) { move_rows(format, table); });
  return table;
}

}  // namespace calsweep::kernels

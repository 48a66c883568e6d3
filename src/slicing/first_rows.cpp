#include "slicing/first_rows.hpp"

#include <algorithm>
#include <utility>

#include "slicing/pairing.hpp"

namespace calsweep::slicing {

std::size_t EarliestTimes::place_of(std::uint64_t series) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = series & mask;
  while (slots_[place].time != kNoTime && slots_[place].series != series)
    place = (place + 1) & mask;
  return place;
}

void EarliestTimes::add(std::uint64_t series, Time time) {
  if (time == kNoTime) return;
  Slot& slot = slots_[place_of(series)];
  size_ += slot.time == kNoTime ? 1 : 0;
  slot = {series, slot.time == kNoTime ? time : std::min(slot.time, time)};
  if (3 * size_ < 2 * slots_.size()) return;
  for (const Slot old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (old.time != kNoTime) slots_[place_of(old.series)] = old;
  }
}

void EarliestTimes::add(const EarliestTimes& more) {
  // Taken in order, a larger table's slots would crowd the start of this one.
  if (more.slots_.size() > slots_.size()) return add(std::exchange(*this, more));
  for (const Slot slot : more.slots_) add(slot.series, slot.time);
}

std::vector<std::uint64_t> FirstRows::series_of(const input::RowChunk& chunk) const {
  std::vector<std::uint64_t> series =
      question ? std::vector<std::uint64_t>(chunk.keys.size()) : chunk.clusters;
  if (question) mix_in_labels(chunk.labels[*question].hashes, series);
  for (const std::size_t group : groups) mix_in_labels(chunk.labels[group].hashes, series);
  return series;
}

void FirstRows::note(const input::RowChunk& chunk, EarliestTimes& times) const {
  const std::vector<std::uint64_t> series = series_of(chunk);
  for (std::size_t row = 0; row < series.size(); ++row) {
    if (is_forecast(chunk.keys[row])) times.add(series[row], chunk.times[time][row]);
  }
}

std::vector<std::uint32_t> FirstRows::select(const input::RowChunk& chunk) const {
  const std::vector<std::uint64_t> series = series_of(chunk);
  std::vector<std::uint32_t> selected(series.size());
  for (std::size_t row = 0; row < series.size(); ++row) {
    const Time own = chunk.times[time][row];
    selected[row] = own != kNoTime && own == earliest.of(series[row]) ? 1 : 0;
  }
  return selected;
}

}  // namespace calsweep::slicing

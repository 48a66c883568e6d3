#include "slicing/atom_registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "calsweep/error.hpp"
#include "slicing/group_name.hpp"
#include "slicing/packed_texts.hpp"

namespace calsweep::slicing {
namespace {

using Labels = std::vector<std::string>;

constexpr std::uint64_t kBytesInAtom = 144, kBytesInLedger = 64, kBytesInSlice = 768;

/// Population 0 is all; 2i + 1 is the i-th of the plan, and 2i + 2 its complement.
struct SliceKey {
  std::uint32_t period = 0;
  std::uint32_t group = 0;
  std::uint32_t population = 0;

  bool operator<(const SliceKey& other) const { return packed() < other.packed(); }
  [[nodiscard]] std::uint64_t packed() const {
    return std::uint64_t{period} << 36 | std::uint64_t{group} << 8 | population;
  }
};

bool is_integer(std::string_view label) {
  if (label.starts_with('-')) label.remove_prefix(1);
  return !label.empty() && label.find_first_not_of("0123456789") == std::string_view::npos;
}

/// For integers of any length. The missing label comes first, and 007 before 7.
bool integer_less(std::string_view first, std::string_view second) {
  if (first.empty() || second.empty()) return first < second;
  const bool negative = first[0] == '-';
  if (negative != (second[0] == '-')) return negative;
  const auto size_of = [](std::string_view label) {
    const auto digits = label.substr(std::min(label.find_first_not_of("-0"), label.size()));
    return std::tuple(digits.size(), digits, label);
  };
  return negative ? size_of(second) < size_of(first) : size_of(first) < size_of(second);
}

/// Of a label such as "(1, 7]" or "[-inf, 0.5)". The missing label comes first.
std::optional<double> lower_edge(std::string_view label) {
  if (label.empty()) return -std::numeric_limits<double>::infinity();
  if (label.find_first_of("([") != 0 || label.find_last_of(")]") != label.size() - 1) return {};
  double edge = 0;
  const auto [end, error] = std::from_chars(label.data() + 1, &label.back(), edge);
  return error == std::errc() && *end == ',' && !std::isnan(edge) ? std::optional(edge)
                                                                  : std::nullopt;
}

bool range_less(std::string_view first, std::string_view second) {
  return std::pair(lower_edge(first), first) < std::pair(lower_edge(second), second);
}

/// The combinations of labels in the order of the tables.
struct Ordering {
  std::vector<std::uint32_t> rank_of_number = {0};  ///< Both count from 1.
  std::vector<std::string> name_of_rank = {"all"};
};

template <class Name>
Ordering ordering_of(const std::map<Labels, std::uint32_t>& numbers, bool missing_last,
                     const Name& name_of) {
  std::vector<std::pair<Labels, std::uint32_t>> entries(numbers.begin(), numbers.end());
  for (std::size_t column = entries.empty() ? 0 : entries[0].first.size(); column-- > 0;) {
    const auto label = [&](const auto& entry) -> std::string_view { return entry.first[column]; };
    const auto may_be_number = [](std::string_view text) {
      return text.empty() || is_integer(text);
    };
    if (std::ranges::all_of(entries, may_be_number, label)) {
      std::ranges::stable_sort(entries, integer_less, label);
    } else if (std::ranges::all_of(
                   entries, [](auto text) { return lower_edge(text).has_value(); }, label)) {
      std::ranges::stable_sort(entries, range_less, label);
    } else {
      std::ranges::stable_sort(entries, {}, label);
    }
  }
  if (missing_last) {
    std::stable_partition(entries.begin(), entries.end(),
                          [](auto& entry) { return !entry.first[0].empty(); });
  }
  Ordering ordering;
  ordering.rank_of_number.resize(entries.size() + 1);
  for (const auto& [labels, number] : entries) {
    ordering.rank_of_number[number] = static_cast<std::uint32_t>(ordering.name_of_rank.size());
    ordering.name_of_rank.push_back(name_of(labels));
  }
  return ordering;
}

}  // namespace

AtomRegistry::AtomRegistry(SliceAxes axes) : axes_(std::move(axes)) {
  for (std::uint32_t population = 0; population <= 2 * axes_.populations.size(); ++population) {
    slices_.insert(SliceKey{.population = population}.packed());
  }
}

template <class Visit>
void AtomRegistry::for_each_slice(const Atom& atom, const Visit& visit) const {
  const auto in_populations = [&](std::uint32_t period, std::uint32_t group) {
    visit(SliceKey{period, group, 0});
    for (std::uint32_t index = 0; index < axes_.populations.size(); ++index) {
      visit(SliceKey{period, group, 2 * index + 2 - (atom.selected >> index & 1)});
    }
  };
  in_populations(0, 0);
  if (atom.group != 0) in_populations(0, atom.group);
  if (atom.period != 0) in_populations(atom.period, 0);
  if (atom.group != 0 && atom.period != 0) in_populations(atom.period, atom.group);
}

std::optional<AtomId> AtomRegistry::find(const std::string& key) const {
  const auto known = ids_.find(key);
  return known == ids_.end() ? std::nullopt : std::optional(known->second);
}

void AtomRegistry::limit_memory(std::uint64_t bytes, int threads) {
  most_bytes_ = bytes;
  threads_ = threads;
}

AtomRegistry AtomRegistry::emptied() const {
  AtomRegistry empty(axes_);
  empty.limit_memory(most_bytes_, threads_);
  empty.earlier_bytes_ = bytes_;
  return empty;
}

bool AtomRegistry::has_room_for(const std::string& key, std::span<const std::string_view> texts) {
  const std::hash<std::string_view> hash;
  const bool was_full = bytes_ > most_bytes_;
  if (was_full && !measured_atoms_.insert(hash(key)).second) return false;
  if (atoms_.size() + std::max<std::size_t>(measured_atoms_.size(), 1) > kMaxAtoms) {
    throw InputError(fmt::format(
        "The rows fall into more than {} combinations of populations, group, period and compared "
        "value, the limit. Divide the study into several runs.",
        kMaxAtoms));
  }
  const std::uint64_t populations = 1 + axes_.populations.size();
  const std::uint64_t memberships =
      populations * (axes_.by.empty() ? 1 : 2) * (axes_.has_periods ? 2 : 1);
  bytes_ +=
      kBytesInAtom + kBytesInLedger * threads_ + key.size() + 2 * sizeof(AtomId) * memberships;

  std::size_t group = 0;
  std::uint64_t name_bytes = 0;
  for (const std::string_view label : texts.first(axes_.by.size() + (axes_.has_periods ? 1 : 0))) {
    group = group * 0x9E37'79B9'7F4A'7C15 + hash(label);
    name_bytes += label.size();
  }
  if (measured_groups_.size() < kMaxSlices && measured_groups_.insert(group).second) {
    // A group's name is held while it is ordered, and then in each of its slices.
    bytes_ += 3 * name_bytes + (2 * populations - 1) * (kBytesInSlice + name_bytes);
  }
  return !was_full;
}

AtomId AtomRegistry::add(const std::string& key) {
  if (const auto known = find(key)) return *known;
  const std::vector<std::string_view> texts = unpack_texts(key);
  if (!has_room_for(key, texts)) return 0;
  std::size_t next = 0;
  const auto number_in = [&](LabelNumbers& numbers, std::size_t columns) -> std::uint32_t {
    Labels labels;
    while (labels.size() < columns) labels.emplace_back(texts.at(next++));
    return columns == 0 ? 0 : numbers.emplace(labels, numbers.size() + 1).first->second;
  };
  Atom atom;
  atom.group = number_in(groups_, axes_.by.size());
  atom.period = number_in(periods_, axes_.has_periods ? 1 : 0);
  atom.side = number_in(sides_, axes_.compare.empty() ? 0 : 1);
  for (std::size_t index = 0; index < axes_.populations.size(); ++index) {
    atom.selected |= (texts.at(next++) == "1" ? 1U : 0U) << index;
  }
  for_each_slice(atom, [&](const SliceKey& slice) { slices_.insert(slice.packed()); });

  if (sides_.size() > kMaxSides) {
    throw InputError(
        fmt::format("--compare {} has more than {} values, the limit. Compare a column with fewer "
                    "values. If it holds prices, give it to --baseline.",
                    axes_.compare, kMaxSides));
  }
  if (slices_.size() > kMaxSlices) {
    throw InputError(fmt::format(
        "The study has more than {} slices (populations x groups x periods), the limit. Group by "
        "columns with fewer values, or choose a longer --period.",
        kMaxSlices));
  }
  atoms_.push_back(atom);
  return ids_[key] = static_cast<AtomId>(atoms_.size() - 1);
}

std::vector<std::string_view> AtomRegistry::keys() const {
  std::vector<std::string_view> keys(atoms_.size());
  for (const auto& [key, id] : ids_) keys[id] = key;
  return keys;
}

SliceCatalog AtomRegistry::catalog() const {
  const Ordering groups = ordering_of(
      groups_, false, [&](const Labels& labels) { return group_name(axes_.by, labels); });
  const Ordering periods = ordering_of(periods_, true, [](const Labels& labels) {
    return labels[0].empty() ? std::string(kUnknownPeriod) : labels[0];
  });
  const Ordering sides = ordering_of(sides_, false, [&](const Labels& labels) {
    return group_name({&axes_.compare, 1}, labels);
  });
  std::vector<std::string> populations = {"all"};
  for (const std::string& name : axes_.populations) {
    populations.insert(populations.end(), {name, complement_name(name)});
  }

  SliceCatalog catalog;
  catalog.bytes = std::max(bytes_, earlier_bytes_);
  catalog.thread_bytes = kBytesInLedger * (atoms_.size() + measured_atoms_.size());
  catalog.atoms = std::max<std::size_t>(atoms_.size(), 1);
  catalog.sides.assign(sides.name_of_rank.begin() + 1, sides.name_of_rank.end());
  std::map<SliceKey, std::vector<AtomId>> members;
  for (std::uint32_t population = 0; population < populations.size(); ++population) {
    members[{.population = population}];
  }
  for (AtomId id = 0; id < atoms_.size(); ++id) {
    Atom ranked = atoms_[id];
    ranked.group = groups.rank_of_number[ranked.group];
    ranked.period = periods.rank_of_number[ranked.period];
    for_each_slice(ranked, [&](const SliceKey& slice) { members[slice].push_back(id); });
    if (ranked.side != 0) catalog.side_of_atom.push_back(sides.rank_of_number[ranked.side] - 1);
  }
  if (atoms_.empty()) members[{}] = {0};

  std::map<SliceKey, std::size_t> places;
  for (auto& [key, atoms] : members) {
    Slice slice{populations[key.population],
                groups.name_of_rank[key.group],
                periods.name_of_rank[key.period],
                std::move(atoms),
                {},
                {}};
    if (key.period != 0) slice.all_periods = places.at({0, key.group, key.population});
    if (key.population % 2 == 1 && members.contains({key.period, key.group, key.population + 1})) {
      slice.complement = catalog.slices.size() + 1;
    }
    if (key.period == 0) places[key] = catalog.slices.size();
    catalog.slices.push_back(std::move(slice));
  }
  for (Slice& slice : catalog.slices) {
    if (slice.complement && catalog.slices[*slice.complement].atoms.empty()) slice.complement = {};
  }
  return catalog;
}

}  // namespace calsweep::slicing

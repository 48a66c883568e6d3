// The atoms seen so far, and the slices that they make.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "slicing/population.hpp"
#include "slicing/slices.hpp"

namespace calsweep::slicing {

inline constexpr std::size_t kMaxSlices = 100'000;
inline constexpr std::size_t kMaxAtoms = 1'000'000;
inline constexpr std::size_t kMaxSides = 256;

/// What tells atoms apart.
struct SliceAxes {
  std::vector<std::string> by;
  bool has_periods = false;
  std::string compare;
  std::vector<std::string> populations;
};

/// An atom's key is packed texts: a label for each `by` column, its period and its side where the
/// axes have them, and "0" or "1" for each population. Not safe for concurrent changes.
class AtomRegistry {
 public:
  explicit AtomRegistry(SliceAxes axes);

  [[nodiscard]] std::optional<AtomId> find(const std::string& key) const;
  /// Finds or adds the atom. Throws InputError past a limit.
  AtomId add(const std::string& key);

  /// As `Slicer::limit_memory`.
  void limit_memory(std::uint64_t bytes, int threads);
  /// With no atoms, but the same limit, and no less memory on record.
  [[nodiscard]] AtomRegistry emptied() const;

  [[nodiscard]] const SliceAxes& axes() const { return axes_; }
  /// By number.
  [[nodiscard]] std::vector<std::string_view> keys() const;
  [[nodiscard]] SliceCatalog catalog() const;

 private:
  using Labels = std::vector<std::string>;
  using LabelNumbers = std::map<Labels, std::uint32_t>;

  /// Groups and periods are numbered from 1, and 0 stands for all.
  struct Atom {
    std::uint32_t group = 0;
    std::uint32_t period = 0;
    std::uint32_t side = 0;
    std::uint32_t selected = 0;  ///< A bit for each population.
  };

  template <class Visit>
  void for_each_slice(const Atom& atom, const Visit& visit) const;

  /// Adds the atom's memory. False if that is past the limit.
  bool has_room_for(const std::string& key, std::span<const std::string_view> texts);

  SliceAxes axes_;
  std::unordered_map<std::string, AtomId> ids_;
  std::vector<Atom> atoms_;
  LabelNumbers groups_;
  LabelNumbers periods_;
  LabelNumbers sides_;
  std::unordered_set<std::uint64_t> slices_;
  std::uint64_t most_bytes_ = UINT64_MAX;
  int threads_ = 1;
  std::uint64_t bytes_ = 0;
  std::uint64_t earlier_bytes_ = 0;
  std::unordered_set<std::size_t> measured_atoms_;   ///< Hashes of the keys past the limit,
  std::unordered_set<std::size_t> measured_groups_;  ///< and of every group and period.
};

}  // namespace calsweep::slicing

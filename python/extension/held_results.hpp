// The results of a run in memory, whether it has just ended or was read from a folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/apply/stored_maps.hpp"
#include "apps/cli/run_json.hpp"
#include "input/formats/origin.hpp"
#include "results/whole_archive.hpp"
#include "watch.hpp"

namespace calsweep::python {

/// Only `analyze`, `load` and `save` may be called without the GIL.
class HeldResults {
 public:
  /// Also writes `request.instructions.out`, if there is one.
  static HeldResults analyze(const input::Origins& origins, const apps::AnalysisRequest& request,
                             Watch& watch);
  static HeldResults load(const std::filesystem::path& folder);

  /// Not for results that were loaded.
  void save(const std::filesystem::path& out, bool force, const Watch& watch) const;

  [[nodiscard]] const std::string& run_json() const { return saved_.run_json; }
  [[nodiscard]] std::vector<std::string> table_names() const;
  /// It stays where it is for the life of the results.
  const Table& table(const std::string& name);

  /// The slice's rows from which its diagram is drawn.
  results::WholeArchive slice(const SliceName& name);
  /// Of all its rules.
  std::vector<BinRow> bins_of(const SliceName& name);
  /// The text of diagram.svg.
  std::string diagram();
  apps::StoredMaps maps();

 private:
  /// What the files are written from.
  struct Run {
    plan::Instructions instructions;
    std::vector<TablePiece> pieces{};
    apps::RunAccount account{};
  };

  apps::SavedResults saved_;  ///< A run's tables are added as they are asked for.
  std::optional<Run> run_;
};

}  // namespace calsweep::python

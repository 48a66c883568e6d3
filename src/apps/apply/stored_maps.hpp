// The recalibration maps of a result folder, and how its input was read.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "analyses/recalibration/maps.hpp"
#include "apps/apply/saved_results.hpp"
#include "plan/settings.hpp"

namespace calsweep::apps {

struct GroupMaps : analyses::Maps {
  std::map<std::string, std::string> verdicts;  ///< By method, on the score that judges it.
  double share_in_blend = 0;
  double inverse_temperature = 1;
};

struct StoredMaps {
  /// `assign` puts the user's options over the run's.
  void override_input(const std::function<void(plan::Instructions&)>& assign);
  /// Sets `method`. No choice is the temperature or else the spline, where the results have one.
  /// Throws InputError if they lack the method.
  void choose_method(const std::string& chosen);
  [[nodiscard]] bool blends() const { return method == analyses::kBlend; }

  std::string method;
  /// What values mean, and how the tables are reshaped, but not how their files were written.
  InputPlan input;
  std::string question, baseline;
  std::vector<std::string> question_files;  ///< Of the run. `input` names only new ones.
  std::vector<std::string> by;
  std::map<std::string, GroupMaps> groups;  ///< Of the full population.
  bool refitted = true;                     ///< Release 0.1.0 kept only the maps that were judged.
};

inline constexpr const char* kNotRefitted =
    "These results are of release 0.1.0, which kept only the maps that were judged, fitted on\n"
    "half of the clusters. Analyze again to refit them on all.";

/// Whether the maps are made from the table of this name.
bool is_table_of_maps(std::string_view table);

/// Throws InputError unless they are results of `--recalibrate`. `name` is for the message.
StoredMaps maps_of(const Plan& plan, const std::map<std::string, Table>& tables,
                   std::string_view name);

/// Throws InputError unless the folder holds a result of `--recalibrate`.
StoredMaps read_stored_maps(const std::filesystem::path& folder);

}  // namespace calsweep::apps

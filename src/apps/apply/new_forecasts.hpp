// The tables to recalibrate, in the shape in which the maps were fitted.
#pragma once

#include <string>
#include <vector>

#include "apps/apply/stored_maps.hpp"
#include "input/reshape/reshaper.hpp"

namespace calsweep::apps {

/// New forecasts have no outcomes, so the run's formulas and tables of questions are used only as
/// far as the probability and the groups need them.
class NewForecasts {
 public:
  NewForecasts(const StoredMaps& stored, input::Origins origins);

  [[nodiscard]] std::size_t tables() const { return reshaper_.origins().forecasts.size(); }
  [[nodiscard]] const input::InputSettings& settings() const { return reshaper_.settings(); }
  [[nodiscard]] std::vector<std::filesystem::path> question_files() const {
    return reshaper_.question_files();
  }

  /// Each once, in order. It must outlive the source. Throws InputError.
  input::SourcePointer open(std::size_t table);
  /// The batches come in order, and can await their turns.
  void read(input::Source& source, int threads, const input::BatchConsumer& consume);
  /// Of all that was read. Throws InputError if a join matched nothing.
  std::vector<std::string> warnings();

 private:
  const StoredMaps& stored_;
  input::Reshaper reshaper_;
  std::vector<input::AuditedFile> opened_;
  std::vector<std::string> warnings_;
  std::uint64_t ragged_rows_ = 0;
  std::string first_ragged_;
};

}  // namespace calsweep::apps

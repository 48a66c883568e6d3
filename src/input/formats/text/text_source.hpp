// Text files. Every cell is text, and each column's kind is learnt from the first rows.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "input/formats/text/parsed_rows.hpp"
#include "input/formats/text/text_head.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

class TextSource : public Source {
 protected:
  TextSource(const std::filesystem::path& path, InputSettings settings);

  /// Learns each column's kind, decimal mark and date order.
  void learn_from(const std::function<void(const Slots&, ParsedRows&)>& parse_first);
  void assign_slots(std::span<const ColumnRequest> requests);
  /// Gives the batch its lines and the requested columns, from row `first` on.
  void fill_batch(ColumnBatch& batch, const ParsedRows& rows, std::size_t first) const;

  InputSettings settings_;
  Slots slots_;
  int used_slots_ = 0;

 private:
  std::vector<int> requested_slots_;
};

/// Tells the formats below apart.
std::unique_ptr<Source> open_text_source(const std::filesystem::path& path,
                                         const InputSettings& settings);

std::unique_ptr<Source> open_csv_source(const TextHead& head, const InputSettings& settings);
std::unique_ptr<Source> open_json_lines_source(const TextHead& head, const InputSettings& settings);
std::unique_ptr<Source> open_json_document_source(const std::filesystem::path& path,
                                                  const InputSettings& settings);

}  // namespace calsweep::input

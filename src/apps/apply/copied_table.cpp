#include "apps/apply/copied_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/cell_text.hpp"
#include "input/formats/open_source.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::apps {
namespace {

constexpr std::size_t kAbsent = SIZE_MAX;

}  // namespace

std::string copied_field(std::string cell) {
  const std::string_view text = trimmed(cell);
  if (text.size() > 1 && text.find_first_of("=+-@") == 0 &&
      !parse_number(text, DecimalMark::point) && !parse_number(text, DecimalMark::comma)) {
    cell.insert(0, 1, '\'');
  }
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char byte : cell) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted += '"';
}

std::size_t CopiedTable::File::place_of(std::string_view name, std::string_view option) const {
  const input::ColumnRequest wanted = input::find_column(*source, name, option);
  const auto found = std::ranges::find_if(requests, [&](const input::ColumnRequest& request) {
    return request.column == wanted.column && request.element == wanted.element;
  });
  return static_cast<std::size_t>(found - requests.begin());
}

CopiedTable::CopiedTable(std::span<const std::filesystem::path> paths,
                         const input::InputSettings& settings) {
  for (const std::filesystem::path& path : paths) {
    File& file = files.emplace_back();
    file.source = input::open_source(path, settings);
    file.source->find_every_column();
    add_columns(file);
    file.source->select(file.requests);
    warnings.insert(warnings.end(), file.source->warnings.begin(), file.source->warnings.end());
  }
  for (File& file : files) file.places.resize(names.size(), kAbsent);
}

void CopiedTable::add_columns(File& file) {
  file.places.assign(names.size(), kAbsent);
  for (std::size_t index = 0; index < file.source->columns.size(); ++index) {
    const input::ColumnInfo& column = file.source->columns[index];
    if (!column.obstacle.empty()) {
      warnings.push_back(fmt::format("{}: column {} is not copied. It {}", file.source->name,
                                     input::in_quotes(column.name), column.obstacle));
      continue;
    }
    for (std::size_t element = 0; element < column.width; ++element) {
      const std::string name =
          column.width > 1 ? fmt::format("{}[{}]", column.name, element) : column.name;
      std::size_t at = 0;
      while (at < names.size() &&
             (file.places[at] != kAbsent || !input::alike_names(names[at], name)))
        ++at;
      if (at == names.size()) names.push_back(name);
      file.places.resize(names.size(), kAbsent);
      file.places[at] = file.requests.size();
      file.requests.push_back({.column = index, .element = element, .is_outcome = true});
    }
  }
}

std::string CopiedTable::header() const {
  std::string text;
  for (const std::string& name : names) text.append(copied_field(name)).push_back(',');
  return text;
}

void CopiedTable::append_row(const File& file, const input::Batch& batch, std::size_t row,
                             std::string& text) {
  for (const std::size_t place : file.places) {
    if (place != kAbsent)
      text += copied_field(input::label_at(batch.columns[place], row, file.column(place)));
    text += ',';
  }
}

}  // namespace calsweep::apps

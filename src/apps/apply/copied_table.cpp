#include "apps/apply/copied_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/apply/copied_lines.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::apps {

CopiedTable::CopiedTable(NewForecasts& forecasts) {
  for (std::size_t table = 0; table < forecasts.tables(); ++table) {
    File& file = files.emplace_back();
    file.source = forecasts.open(table);
    add_columns(file);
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

}  // namespace calsweep::apps

#include "input/source/column_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/printable.hpp"

namespace calsweep::input {
namespace {

char plain_letter(char letter) {
  if (letter == ' ' || letter == '-') return '_';
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool same_name(std::string_view left, std::string_view right) {
  return same_word(trimmed(left), trimmed(right));
}

/// Those spelt so, or else those that differ only in their separators.
std::vector<std::size_t> columns_named(const Source& source, std::string_view name) {
  std::vector<std::size_t> found;
  for (const auto matches : {same_name, alike_names}) {
    for (std::size_t at = 0; at < source.columns.size(); ++at) {
      if (matches(name, source.columns[at].name)) found.push_back(at);
    }
    if (!found.empty()) break;
  }
  return found;
}

std::string source_text(const Source& source) {
  if (source.table.empty() || source.table == "/") return source.name;
  return fmt::format("{} (table {})", source.name, printable(source.table));
}

/// Of columns that share a name, NAME[0] is the first.
ColumnRequest choose_namesake(const Source& source, const std::vector<std::size_t>& found,
                              const IndexedName& wanted, std::string_view option) {
  const std::string& first = source.columns[found[0]].name;
  for (const std::size_t other : found) {
    if (same_name(first, source.columns[other].name)) continue;
    throw InputError(fmt::format(
        "{}: {} could mean the column {} or {}. Spell it as one of them{}.", source_text(source),
        in_quotes(wanted.name), in_quotes(first), in_quotes(source.columns[other].name),
        option.empty() ? "" : fmt::format(", with --{}", option)));
  }
  if (wanted.index && *wanted.index < found.size()) return {.column = found[*wanted.index]};
  throw InputError(fmt::format(
      "{0}: {1} columns of the header{2} are named {3}. Say which is meant, as in {4}'{5}[0]' for "
      "the first.",
      source_text(source), found.size(),
      source.header_line == 0 ? "" : fmt::format(" on line {}", source.header_line),
      in_quotes(wanted.name), option.empty() ? "" : fmt::format("--{} ", option),
      printable(wanted.name)));
}

}  // namespace

IndexedName split_index(std::string_view wanted) {
  wanted = trimmed(wanted);
  const std::size_t open = wanted.rfind('['), close = wanted.rfind(']');
  if (open >= close || close == std::string_view::npos) return {std::string(wanted), {}};
  const auto index = parse_plain_integer(wanted.substr(open + 1, close - open - 1));
  const std::string_view member = wanted.substr(close + 1);
  if (!index || *index < 0 || (!member.empty() && member[0] != '.'))
    return {std::string(wanted), {}};
  return {std::string(wanted.substr(0, open)).append(member), *index};
}

bool alike_names(std::string_view left, std::string_view right) {
  return std::ranges::equal(trimmed(left), trimmed(right), {}, plain_letter, plain_letter);
}

std::optional<std::string> match_stars(std::string_view pattern, std::string_view name) {
  pattern = trimmed(pattern);
  name = trimmed(name);
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return std::nullopt;
  const auto alike = [](std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, plain_letter, plain_letter);
  };
  if (!alike(pattern.substr(0, star), name.substr(0, star))) return std::nullopt;
  name.remove_prefix(star);
  std::string matched;
  while (star != std::string_view::npos) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    const std::string_view piece = pattern.substr(0, star);
    if (piece.size() > name.size()) return std::nullopt;
    // The last piece ends the name; any other is taken where it first fits.
    const std::size_t last = name.size() - piece.size();
    std::size_t at = star == std::string_view::npos ? last : 0;
    while (at <= last && !alike(piece, name.substr(at, piece.size()))) ++at;
    if (at > last) return std::nullopt;
    matched += name.substr(0, at);
    name.remove_prefix(at + piece.size());
  }
  return matched;
}

bool names_column(std::string_view wanted, std::string_view name) {
  return alike_names(wanted, name) || alike_names(split_index(wanted).name, name) ||
         match_stars(wanted, name);
}

bool has_column(std::span<const ColumnInfo> columns, std::string_view wanted) {
  return std::ranges::any_of(
      columns, [&](const ColumnInfo& column) { return names_column(wanted, column.name); });
}

ColumnRequest find_column(const Source& source, std::string_view wanted, std::string_view option) {
  const IndexedName name = columns_named(source, wanted).empty()
                               ? split_index(wanted)
                               : IndexedName{std::string(wanted), {}};
  const std::vector<std::size_t> found = columns_named(source, name.name);
  if (found.empty()) {
    throw InputError(
        fmt::format("{} has no column {}. Its columns are: {}.{}", source_text(source),
                    in_quotes(wanted), name_list(source.columns),
                    option.empty() ? "" : fmt::format(" Name one with --{}.", option)));
  }
  const ColumnRequest request = found.size() > 1 ? choose_namesake(source, found, name, option)
                                                 : ColumnRequest{found[0], name.index.value_or(0)};
  const ColumnInfo& column = source.columns[request.column];
  const std::string subject =
      fmt::format("{}: column {}", source_text(source), in_quotes(column.name));
  if (!column.obstacle.empty()) {
    throw InputError(fmt::format("{} {}{}", subject, column.obstacle,
                                 option == "cluster" ? " Or pass --cluster none." : ""));
  }
  if (request.element >= column.width || (column.width > 1 && !name.index)) {
    const std::string shown = printable(column.name);
    throw InputError(column.width == 1
                         ? fmt::format("{} is no matrix. Name it without an index.", subject)
                         : fmt::format("{0} is a matrix. Name one of its columns, from '{1}[0]' "
                                       "to '{1}[{2}]'.",
                                       subject, shown, column.width - 1));
  }
  return request;
}

std::string usual_question(std::span<const ColumnInfo> columns) {
  for (const char* usual : {"question", "question_id"}) {
    if (has_column(columns, usual)) return usual;
  }
  return {};
}

std::string cluster_name(const Source& source, const InputPlan& plan) {
  if (plan.cluster == "none") return {};
  return plan.cluster.empty() ? usual_question(source.columns) : plan.cluster;
}

std::string element_name(const ColumnInfo& column, std::size_t element) {
  return column.width > 1 ? fmt::format("{}[{}]", column.name, element) : column.name;
}

void require_times(const Source& source, const ColumnRequest& request) {
  const ColumnInfo& column = source.columns[request.column];
  if (column.time_obstacle.empty()) return;
  throw InputError(
      fmt::format("{}: column {} {}", source.name, in_quotes(column.name), column.time_obstacle));
}

std::string name_list(std::span<const ColumnInfo> columns) {
  constexpr std::size_t kShown = 40;
  std::vector<std::string> names;
  for (const ColumnInfo& column : columns.first(std::min(columns.size(), kShown))) {
    const std::string quoted = in_quotes(column.name);
    const bool plain = !column.name.empty() && column.name.find_first_of(", ") == std::string::npos;
    names.push_back(plain ? quoted.substr(1, quoted.size() - 2) : quoted);
    if (column.width > 1) names.back() += fmt::format("[0..{}]", column.width - 1);
  }
  if (columns.size() > kShown) names.push_back(fmt::format("and {} more", columns.size() - kShown));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

const ListedColumn* listed_column(std::span<const ListedColumn> columns, std::string_view name) {
  for (const auto matches : {same_name, names_column}) {
    for (const ListedColumn& column : columns) {
      if (matches(name, column.name)) return &column;
    }
  }
  return nullptr;
}

std::optional<ColumnKind> kind_of(std::span<const ListedColumn> columns, std::string_view name) {
  const ListedColumn* column = listed_column(columns, name);
  return column != nullptr ? std::optional(column->kind) : std::nullopt;
}

}  // namespace calsweep::input

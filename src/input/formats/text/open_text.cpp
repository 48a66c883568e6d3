// Which text format a file has.
#include <fmt/format.h>

#include "core/words.hpp"
#include "input/formats/text/text_source.hpp"

namespace calsweep::input {
namespace {

enum class TextFormat { csv, json_lines, json_document };

bool starts_with_any(std::string_view text, std::string_view letters) {
  text = without_outer_spaces(text);
  return !text.empty() && letters.find(text[0]) != kNowhere;
}

/// UTF-16 has NULs too, but opens with a mark or has no other control codes.
bool is_binary(std::string_view text) {
  text = text.substr(0, 4096);
  return text.find('\0') != kNowhere && text.find_first_of("\1\2\3\4\5\6\7") != kNowhere &&
         !text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF");
}

TextFormat format_of(const std::filesystem::path& path, std::string_view text) {
  const bool is_compressed = path.extension() == ".gz" || path.extension() == ".zst";
  const auto extension = (is_compressed ? path.stem() : path).extension();
  const bool named_lines = extension == ".jsonl" || extension == ".ndjson";
  const bool named_json = named_lines || extension == ".json";
  if (text[0] == '[' && (named_json || starts_with_any(text.substr(1), "{[]"))) {
    return TextFormat::json_document;
  }
  if (text[0] != '{' || named_lines) return named_json ? TextFormat::json_lines : TextFormat::csv;
  const std::string_view first = first_line(text);
  const std::string_view rest = text.substr(first.size());
  const bool more_objects =
      without_outer_spaces(first).ends_with('}') && !rest.empty() && !starts_with_any(rest, ",]}");
  return more_objects ? TextFormat::json_lines : TextFormat::json_document;
}

}  // namespace

std::unique_ptr<Source> open_text_source(const std::filesystem::path& path,
                                         const InputSettings& settings) {
  TextHead head = read_head(path, settings.plan.encoding);
  const std::string_view text = without_outer_spaces(head.text);
  if (text.empty()) throw InputError(fmt::format("{} is empty.", path.string()));
  if (is_binary(text)) {
    throw InputError(fmt::format(
        "{} is binary, and is not HDF5, Parquet or Arrow. Convert it to one of those, or to CSV.",
        path.string()));
  }
  const TextFormat format = format_of(path, text);
  if (format == TextFormat::json_document) {
    std::string().swap(head.text);
    return open_json_document_source(path, settings);
  }
  keep_whole_lines(head);
  return format == TextFormat::csv ? open_csv_source(head, settings)
                                   : open_json_lines_source(head, settings);
}

}  // namespace calsweep::input

#include "input/formats/text/json_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/words.hpp"
#include "input/formats/text/blocks.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

class RecordFinder final : public JsonVisitor {
 public:
  RecordFinder(JsonDocument& document, std::string_view path) : document_(document), path_(path) {}

  void enter(const JsonPlace& place) override {
    if (hidden_depth_ > 0) {
      ++hidden_depth_;
      return;
    }
    Level level = levels_.empty() ? Level{} : levels_.back();
    level.role = Role::list;
    level.is_repeated = level.is_repeated || (!levels_.empty() && place.key.empty());
    if (!place.key.empty() && !follow(place, level)) {
      level.role = Role::member;
    } else if (place.is_object() && level.matched_bytes == path_.size()) {
      level.role = Role::record;
    } else if (place.is_object()) {
      level.role = Role::parent;
      level.parent = add_parent(place, level, "{");
    } else if (!place.is_array() && level.matched_bytes == path_.size() && stray_ == nullptr) {
      stray_ = place.value.data();
    }
    level.path_bytes = place.path.size();
    levels_.push_back(level);
    if (level.role == Role::member || level.role == Role::record) hidden_depth_ = 1;
  }

  void leave(const JsonPlace& place) override {
    if (hidden_depth_ > 0 && --hidden_depth_ > 0) return;
    const Level level = levels_.back();
    levels_.pop_back();
    const std::string_view text = without_outer_spaces(place.value);
    if (level.role == Role::record) {
      const std::uint32_t line = document_.line_of(text.data());
      found_.records.push_back({text, line, level.parent});
      note_size(text, line, sizeof(JsonRecord));
    } else if (level.role == Role::parent) {
      close(found_.parents[level.parent]);
    } else if (level.role == Role::member && is_inherited(place, level)) {
      std::string& members = found_.parents[level.parent].text;
      if (members.size() > 1) members += ',';
      members.append(place.key).append(text);
    }
  }

  JsonRecords take() {
    if (stray_ != nullptr && !found_.records.empty()) {
      refuse_line(document_.name(), document_.line_of(stray_),
                  "this value is among the records, but is no object. Remove it.");
    }
    return std::move(found_);
  }

 private:
  enum class Role { list, parent, record, member };

  struct Level {
    Role role = Role::list;
    std::size_t path_bytes = 0;     ///< Of the place's path.
    std::size_t matched_bytes = 0;  ///< Of the table's.
    std::int32_t parent = kNoParent;
    bool is_repeated = false;  ///< It lies in a list, or under *.
  };

  /// Moves along the table's path, if it leads through this member.
  bool follow(const JsonPlace& place, Level& level) {
    if (!place.is_object() && !place.is_array()) return false;
    const auto after = [](std::string_view path, std::size_t bytes) {
      return path.substr(bytes == 0 ? 0 : bytes + 1);
    };
    const std::string_view wanted = after(path_, level.matched_bytes);
    const auto step = [&](std::string_view name) {
      if (!wanted.starts_with(name) || (wanted != name && wanted[name.size()] != '.')) return false;
      level.matched_bytes = path_.size() - wanted.size() + name.size();
      return true;
    };
    if (!step("*")) return step(after(place.path, level.path_bytes));
    const std::string_view key = place.key.substr(0, place.key.rfind(':'));
    level.is_repeated = true;
    level.parent = add_parent(place, level, fmt::format("{{\"key\":{}", key));
    close(found_.parents.back());
    return true;
  }

  /// Not a list of objects, nor a large index or pandas' schema beside the records.
  static bool is_inherited(const JsonPlace& place, const Level& level) {
    if (place.is_array() && without_outer_spaces(place.value.substr(1))[0] == '{') return false;
    if (level.is_repeated || (!place.is_object() && !place.is_array())) return true;
    return place.value.size() <= kMaxLabelBytes && place.path != "schema";
  }

  std::int32_t add_parent(const JsonPlace& place, const Level& level, std::string text) {
    const bool is_outermost = level.parent == kNoParent;
    found_.parents.push_back(
        {.text = std::move(text),
         .line = document_.line_of(place.value.data()),
         .parent = level.parent,
         .depth = is_outermost ? 0 : found_.parents[level.parent].depth + 1,
         .path = level.matched_bytes == 0 ? "top" : path_.substr(0, level.matched_bytes)});
    return static_cast<std::int32_t>(found_.parents.size() - 1);
  }

  void close(JsonParent& parent) {
    parent.text += '}';
    parent.text.reserve(parent.text.size() + kBlockPadding);
    note_size(parent.text, parent.line, sizeof(parent) + parent.text.capacity());
  }

  void note_size(std::string_view object, std::uint32_t line, std::size_t held_bytes) {
    if (object.size() > kMaxRowBytes) {
      refuse_line(document_.name(), line,
                  fmt::format("the object is longer than the limit of {} bytes.", kMaxRowBytes));
    }
    found_.longest_bytes = std::max(found_.longest_bytes, object.size());
    found_.held_bytes += held_bytes;
  }

  JsonDocument& document_;
  std::string_view path_;
  JsonRecords found_;
  std::vector<Level> levels_;
  std::size_t hidden_depth_ = 0;  ///< Inside a record or an inherited member.
  const char* stray_ = nullptr;
};

}  // namespace

JsonRecords find_json_records(JsonDocument& document, std::string_view path) {
  RecordFinder finder(document, path);
  document.walk(finder);
  return finder.take();
}

}  // namespace calsweep::input

// A JSON object as named cells.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace calsweep::input {

/// Members of objects are named "outer.inner", and the first elements of arrays "outer[0]". Numbers
/// keep their spelling, null is empty, and an array or object is its own JSON without spaces.
class JsonFields {
 public:
  class Handler {
   public:
    virtual ~Handler() = default;
    /// Whether `cell` should be called for this value. One that is no column of itself, as an
    /// object is not, still fills the column that another row's value has made.
    virtual bool wants(std::string_view name, bool makes_column) = 0;
    virtual void cell(std::string_view /*text*/) {}
  };

  explicit JsonFields(std::string_view file);
  ~JsonFields();

  /// Throws InputError unless the text is one object. `kBlockPadding` bytes after it are read.
  void split(std::string_view text, std::uint64_t line, Handler& handler);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

/// simdjson hands over whatever stands where a value should.
inline bool starts_json_value(std::string_view token) {
  return !token.empty() && token[0] != ',' && token[0] != ':' && token[0] != ']' && token[0] != '}';
}

[[noreturn]] void refuse_deep_json(std::string_view file, std::uint64_t line);

}  // namespace calsweep::input

// A line of JSON as named cells.
#pragma once

#include <memory>
#include <string_view>

#include "input/formats/text/blocks.hpp"

namespace calsweep::input {

/// Members of objects are named "outer.inner", and elements of short arrays "outer[0]". A long
/// array is one cell of JSON. Numbers keep their spelling, and null is empty.
class JsonFields {
 public:
  class Handler {
   public:
    virtual ~Handler() = default;
    virtual void start_row(std::uint64_t line) = 0;
    /// Whether `cell` should be called for this value. For a container, whose contents come next,
    /// the cell is "{}" or "[]".
    virtual bool wants(std::string_view name, bool is_container) = 0;
    virtual void cell(std::string_view text) = 0;
  };

  explicit JsonFields(std::string_view file);
  ~JsonFields();

  /// Throws InputError unless each line is blank or one object.
  void split(const TextBlock& block, Handler& handler);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace calsweep::input

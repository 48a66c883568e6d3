// Which of a JSON document's lists holds the records.
#pragma once

#include <string>

#include "calsweep/plan.hpp"
#include "input/formats/text/json_document.hpp"

namespace calsweep::input {

/// The one path that can be meant. The top of the document has the empty one. Throws InputError,
/// with the choices, if there are several, and with a remedy for a layout that is not read.
std::string choose_json_table(JsonDocument& document, const InputPlan& plan);

/// For a `--table` that leads to no records.
[[noreturn]] void refuse_json_table(JsonDocument& document, const InputPlan& plan);

}  // namespace calsweep::input

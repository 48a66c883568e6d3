// The JSON of CALSWEEP_EMULATOR_COUNTS. README.md lists its fields.
#pragma once

namespace calsweep::emulator {

struct Machine;

void write_counts(const Machine& state, const char* file);

}  // namespace calsweep::emulator

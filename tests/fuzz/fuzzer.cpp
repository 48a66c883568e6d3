// The entry point for libFuzzer. The environment variable CALSWEEP_FUZZ names the target.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const kChosen = std::getenv("CALSWEEP_FUZZ");
  static const std::string kTarget = kChosen != nullptr ? kChosen : "text";
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::filesystem::path folder = std::filesystem::current_path();
  if (kTarget == "spelling") {
    calsweep::fuzz_spelling(bytes);
  } else if (kTarget == "hdf5") {
    calsweep::fuzz_hdf5(bytes, folder);
  } else if (kTarget == "expression") {
    calsweep::fuzz_expression(bytes, folder);
  } else if (kTarget == "job") {
    calsweep::fuzz_job(bytes, folder);
  } else {
    calsweep::fuzz_text(bytes, folder);
  }
  return 0;
}

include(CheckCXXSourceCompiles)
find_package(hwy REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

add_subdirectory(source)
add_subdirectory(formats)

add_library(calsweep_input STATIC
  archive.cpp checksum.cpp label_sample.cpp
  decode/advice.cpp decode/audit.cpp decode/cells.cpp decode/columns.cpp decode/integer_hashes.cpp
  decode/labels.cpp decode/probabilities.cpp decode/row_decoder.cpp decode/scale_advice.cpp
  decode/scale_clues.cpp decode/ticks.cpp
  expressions/column_call.cpp expressions/expression_builder.cpp expressions/expression_parser.cpp
  expressions/expression_tokens.cpp expressions/operations.cpp expressions/selection.cpp
  reshape/added_columns.cpp reshape/class_values.cpp reshape/counted_rows.cpp
  reshape/derivations.cpp reshape/derived_column.cpp reshape/forecaster_columns.cpp
  reshape/list_math.cpp reshape/made_columns.cpp reshape/question_join.cpp
  reshape/question_store.cpp reshape/reshaper.cpp reshape/stack.cpp reshape/stage.cpp)
target_link_libraries(calsweep_input PUBLIC calsweep_formats PRIVATE hwy::hwy PkgConfig::XXHASH)

set(CMAKE_REQUIRED_LIBRARIES PkgConfig::XXHASH)
check_cxx_source_compiles([[
  #include <xxh_x86dispatch.h>
  int main() { return XXH3_64bits_dispatch("", 0) == 0; }]] CALSWEEP_XXH_DISPATCH)
if(CALSWEEP_XXH_DISPATCH)
  set_source_files_properties(checksum.cpp PROPERTIES COMPILE_DEFINITIONS CALSWEEP_XXH_DISPATCH)
endif()

# Highway includes it again for each instruction set.
set_source_files_properties(decode/integer_hashes.cpp decode/ticks.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

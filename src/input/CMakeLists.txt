include(CheckCXXSourceCompiles)
find_package(hwy REQUIRED)
find_package(liblzf REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL libdeflate libzstd blosc libxxhash)

add_library(calsweep_input STATIC
  archive.cpp checksum.cpp label_sample.cpp
  source/column.cpp source/column_names.cpp source/input_file.cpp source/outcomes.cpp
  source/settings.cpp source/source.cpp source/time_scale.cpp source/time_text.cpp
  formats/array_source.cpp formats/open_source.cpp
  formats/hdf5/dataset_columns.cpp formats/hdf5/dataset_reader.cpp formats/hdf5/filters.cpp
  formats/hdf5/hdf5_source.cpp formats/hdf5/library.cpp formats/hdf5/pandas.cpp
  formats/hdf5/storage_check.cpp formats/hdf5/stored_type.cpp formats/hdf5/stored_values.cpp
  formats/hdf5/tables.cpp formats/hdf5/unshuffle.cpp
  formats/text/blocks.cpp formats/text/csv_header.cpp formats/text/csv_source.cpp
  formats/text/json_fields.cpp formats/text/json_lines_source.cpp formats/text/records.cpp
  formats/text/text_source.cpp formats/text/text_stream.cpp
  decode/audit.cpp decode/cells.cpp decode/labels.cpp decode/probabilities.cpp decode/row_decoder.cpp decode/ticks.cpp
  expressions/expression_builder.cpp expressions/expression_parser.cpp
  expressions/expression_tokens.cpp expressions/selection.cpp)
target_link_libraries(calsweep_input
  PUBLIC calsweep_runtime
  PRIVATE HDF5::HDF5 hwy::hwy liblzf::liblzf PkgConfig::CODECS simdjson::simdjson ZLIB::ZLIB
          ${LIBCSV_LIBRARY})

set(CMAKE_REQUIRED_LIBRARIES PkgConfig::CODECS)
check_cxx_source_compiles([[
  #include <xxh_x86dispatch.h>
  int main() { return XXH3_64bits_dispatch("", 0) == 0; }]] CALSWEEP_XXH_DISPATCH)
if(CALSWEEP_XXH_DISPATCH)
  set_source_files_properties(checksum.cpp PROPERTIES COMPILE_DEFINITIONS CALSWEEP_XXH_DISPATCH)
endif()

# Highway includes these again for each instruction set.
set_source_files_properties(decode/ticks.cpp formats/hdf5/unshuffle.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

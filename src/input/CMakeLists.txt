include(CheckCXXSourceCompiles)
find_package(hwy REQUIRED)
find_package(liblzf REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL libdeflate libzstd blosc libxxhash)

add_library(calsweep_archive STATIC
  archive.cpp array_source.cpp cell_text.cpp checksum.cpp column.cpp column_names.cpp decimal.cpp
  input_file.cpp settings.cpp source.cpp time_scale.cpp time_text.cpp
  hdf5/dataset_columns.cpp hdf5/dataset_reader.cpp hdf5/filters.cpp hdf5/hdf5_source.cpp
  hdf5/library.cpp hdf5/pandas.cpp hdf5/storage_check.cpp hdf5/stored_type.cpp
  hdf5/stored_values.cpp hdf5/tables.cpp hdf5/unshuffle.cpp
  rows/audit.cpp rows/cells.cpp rows/labels.cpp rows/outcomes.cpp rows/row_decoder.cpp
  rows/ticks.cpp
  text/blocks.cpp text/csv_header.cpp text/csv_source.cpp text/json_fields.cpp
  text/json_lines_source.cpp
  text/records.cpp text/text_source.cpp text/text_stream.cpp)
target_link_libraries(calsweep_archive
  PUBLIC calsweep_base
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
set_source_files_properties(rows/ticks.cpp hdf5/unshuffle.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

find_package(liblzf REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL libdeflate libzstd blosc)

add_library(calsweep_hdf5 STATIC
  dataset_columns.cpp dataset_reader.cpp filters.cpp grid.cpp grid_source.cpp hdf5_source.cpp
  library.cpp netcdf.cpp pandas.cpp pickle.cpp storage_check.cpp stored_type.cpp stored_values.cpp
  string_heap.cpp tables.cpp unshuffle.cpp)
target_link_libraries(calsweep_hdf5
  PUBLIC calsweep_source
  PRIVATE HDF5::HDF5 hwy::hwy liblzf::liblzf PkgConfig::CODECS)

# Highway includes it again for each instruction set.
set_source_files_properties(unshuffle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

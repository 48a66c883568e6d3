add_library(calsweep_output STATIC
  chunk_filters.cpp
  csv.cpp hdf5_tables.cpp hdf5_writer.cpp result_folder.cpp staging_folder.cpp table.cpp
  table_buffer.cpp)
target_link_libraries(calsweep_output PUBLIC calsweep_base HDF5::HDF5 PRIVATE PkgConfig::CODECS)

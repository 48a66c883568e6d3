add_library(calsweep_arrow_plugin MODULE
  entry.cpp ipc_file.cpp ipc_index.cpp parquet_file.cpp parquet_text.cpp row_group_reader.cpp)
target_link_libraries(calsweep_arrow_plugin PRIVATE calsweep_base calsweep_apache_arrow)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(calsweep_arrow_plugin PRIVATE
  LINKER:--version-script=${exports} LINKER:--as-needed)
set_target_properties(calsweep_arrow_plugin PROPERTIES
  OUTPUT_NAME calsweep-arrow-${PROJECT_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${plugin_folder}
  LINK_DEPENDS ${exports})

find_package(nlohmann_json REQUIRED)

add_library(calsweep_arrow STATIC
  arrow_column.cpp arrow_places.cpp arrow_source.cpp arrow_values.cpp file_table.cpp
  memory_table.cpp pandas_index.cpp piece_queue.cpp plugin_loader.cpp)
target_link_libraries(calsweep_arrow
  PUBLIC calsweep_source PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

set(plugin_name "")
if(TARGET calsweep_apache_arrow)
  add_subdirectory(plugin)
  add_dependencies(calsweep_arrow calsweep_arrow_plugin)
  set(plugin_name $<TARGET_FILE_NAME:calsweep_arrow_plugin>)
endif()
set_property(SOURCE plugin_loader.cpp PROPERTY
  COMPILE_DEFINITIONS CALSWEEP_ARROW_PLUGIN="${plugin_name}")

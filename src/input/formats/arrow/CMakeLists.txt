add_library(calsweep_arrow STATIC
  arrow_column.cpp arrow_places.cpp arrow_source.cpp arrow_values.cpp memory_table.cpp
  piece_queue.cpp)
target_link_libraries(calsweep_arrow PUBLIC calsweep_source)

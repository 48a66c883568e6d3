add_library(calsweep_source STATIC
  column.cpp column_names.cpp file_names.cpp folders.cpp input_file.cpp outcomes.cpp scale.cpp
  settings.cpp source.cpp time_scale.cpp time_text.cpp)
target_link_libraries(calsweep_source PUBLIC calsweep_runtime)

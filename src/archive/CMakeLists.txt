add_library(calsweep_archive STATIC cell_text.cpp decimal.cpp time_text.cpp)
target_link_libraries(calsweep_archive PUBLIC calsweep_base)

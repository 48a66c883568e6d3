add_library(calsweep_slicing STATIC
  as_of.cpp atom_registry.cpp calendar.cpp deadlines.cpp first_rows.cpp pairing.cpp population.cpp
  search_marks.cpp slicer.cpp)
target_link_libraries(calsweep_slicing PUBLIC calsweep_input)

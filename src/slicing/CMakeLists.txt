add_library(calsweep_slicing STATIC
  atom_registry.cpp calendar.cpp deadlines.cpp pairing.cpp population.cpp slicer.cpp)
target_link_libraries(calsweep_slicing PUBLIC calsweep_input)

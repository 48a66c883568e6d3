add_library(calsweep_coverage_worlds STATIC coverage_worlds.cpp)
target_link_libraries(calsweep_coverage_worlds PUBLIC calsweep_engine)

calsweep_test(engine_tests
  SOURCES coverage_test.cpp distributions_test.cpp kernels_test.cpp known_answers_test.cpp
    reference_bins.cpp reference_slice.cpp reference_test.cpp resources_test.cpp same_bits_test.cpp
  LIBRARIES calsweep_coverage_worlds)

add_library(calsweep_coverage_worlds STATIC coverage_worlds.cpp)
target_link_libraries(calsweep_coverage_worlds PUBLIC calsweep_engine)

calsweep_test(engine_tests
  SOURCES coverage_test.cpp distributions_test.cpp kernels_test.cpp known_answers_test.cpp
    reference_bins.cpp reference_slice.cpp reference_test.cpp resources_test.cpp same_bits_test.cpp
  LIBRARIES calsweep_coverage_worlds)

# Its own copy of the serial grid takes the place of the library's.
calsweep_test(sanitized_grid_test
  SOURCES sanitized_grid_test.cpp ${PROJECT_SOURCE_DIR}/kernels/serial_grid.cpp
  LIBRARIES calsweep_engine)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(sanitized_grid_test PRIVATE ${sanitizers})
target_link_options(sanitized_grid_test PRIVATE ${sanitizers})

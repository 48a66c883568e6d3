find_package(hwy REQUIRED)

add_subdirectory(arrow)
add_subdirectory(hdf5)
add_subdirectory(text)

calsweep_test(input_tests
  SOURCES expression_test.cpp reshape_test.cpp row_policy_test.cpp spelling_test.cpp
  LIBRARIES calsweep_input hwy::hwy)

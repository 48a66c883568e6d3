find_package(hwy REQUIRED)

calsweep_test(archive_test
  SOURCES row_policy_test.cpp shared_forms_test.cpp spelling_test.cpp
  LIBRARIES calsweep_archive HDF5::HDF5 hwy::hwy)

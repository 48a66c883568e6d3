find_package(hwy REQUIRED)

calsweep_test(kernels_tests SOURCES clusters_test.cpp kernels_test.cpp host_device_test.cpp
  LIBRARIES calsweep_kernels hwy::hwy hwy::hwy_contrib)
target_include_directories(kernels_tests_objects SYSTEM PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:${CALSWEEP_THRUST_DIR}>)
set_source_files_properties(host_device_test.cpp PROPERTIES
  COMPILE_DEFINITIONS THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
calsweep_card_sources(kernels_tests_objects cuda_device_test.cu)

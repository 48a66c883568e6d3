find_package(hwy REQUIRED)
find_package(liblzf REQUIRED)
find_package(ZLIB REQUIRED)

calsweep_test(input_tests
  SOURCES expression_test.cpp hdf5_forms_test.cpp hdf5_storage_test.cpp row_policy_test.cpp
    spelling_test.cpp text_test.cpp
  LIBRARIES calsweep_input HDF5::HDF5 hwy::hwy liblzf::liblzf PkgConfig::CODECS ZLIB::ZLIB
    ${LIBCSV_LIBRARY})

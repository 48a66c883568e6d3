find_package(liblzf REQUIRED)
find_package(ZLIB REQUIRED)

calsweep_test(hdf5_tests
  SOURCES grid_test.cpp hdf5_damage_test.cpp hdf5_forms_test.cpp hdf5_storage_test.cpp
    netcdf_test.cpp pandas_test.cpp
  LIBRARIES calsweep_input HDF5::HDF5 hwy::hwy liblzf::liblzf PkgConfig::CODECS ZLIB::ZLIB)

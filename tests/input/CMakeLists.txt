find_package(hwy REQUIRED)
find_package(liblzf REQUIRED)
find_package(ZLIB REQUIRED)

calsweep_test(archive_test
  SOURCES hdf5_forms_test.cpp hdf5_storage_test.cpp import_test.cpp inspect_test.cpp
          row_policy_test.cpp shared_files_test.cpp spelling_test.cpp text_test.cpp
  LIBRARIES calsweep_archive calsweep_import calsweep_inspect calsweep_output
            hwy::hwy liblzf::liblzf PkgConfig::CODECS ZLIB::ZLIB ${LIBCSV_LIBRARY})

find_package(ZLIB REQUIRED)

calsweep_test(text_tests SOURCES text_test.cpp LIBRARIES calsweep_input ZLIB::ZLIB ${LIBCSV_LIBRARY})

find_package(ZLIB REQUIRED)

calsweep_test(text_tests SOURCES csv_test.cpp json_test.cpp LIBRARIES calsweep_input ZLIB::ZLIB)

calsweep_test(output_tests
  SOURCES csv_test.cpp result_folder_test.cpp
  LIBRARIES calsweep_output)

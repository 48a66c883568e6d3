calsweep_test(report_tests
  SOURCES count_labels_test.cpp report_test.cpp
  LIBRARIES calsweep_report)

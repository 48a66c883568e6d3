calsweep_test(simulate_tests
  SOURCES simulate_test.cpp
  LIBRARIES calsweep_simulate calsweep_output)

calsweep_test(pipeline_tests
  SOURCES checkpoint_format_test.cpp device_choice_test.cpp same_bits_test.cpp
  LIBRARIES calsweep_pipeline)

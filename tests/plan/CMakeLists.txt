calsweep_test(plan_tests SOURCES lock_test.cpp plan_file_test.cpp LIBRARIES calsweep_plan)

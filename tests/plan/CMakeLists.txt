calsweep_test(plan_test SOURCES plan_file_test.cpp LIBRARIES calsweep_plan)

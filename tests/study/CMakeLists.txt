calsweep_test(study_test SOURCES expression_test.cpp slicer_test.cpp LIBRARIES calsweep_study)

calsweep_test(study_tests
  SOURCES expression_test.cpp findings_test.cpp recalibration_test.cpp slicer_test.cpp
  LIBRARIES calsweep_engine calsweep_simulate calsweep_study)

add_executable(study_simulations ${PROJECT_SOURCE_DIR}/bench/study_simulations.cpp)
target_link_libraries(study_simulations PRIVATE calsweep_engine calsweep_simulate)

calsweep_test(analyses_tests
  SOURCES findings_test.cpp recalibration_test.cpp verdict_test.cpp
  LIBRARIES calsweep_apps)

add_executable(study_simulations ${PROJECT_SOURCE_DIR}/bench/study_simulations.cpp)
target_link_libraries(study_simulations PRIVATE calsweep_apps)

add_library(calsweep_coverage_worlds STATIC answers_study.cpp coverage_worlds.cpp decision_study.cpp
  inference_study.cpp market_worlds.cpp rival_worlds.cpp shock_worlds.cpp snapshot_study.cpp
  verdict_study.cpp)
target_link_libraries(calsweep_coverage_worlds PUBLIC calsweep_pipeline)

add_library(calsweep_reference STATIC reference_bins.cpp reference_comparisons.cpp
  reference_matches.cpp reference_random.cpp reference_slice.cpp reference_statistics.cpp
  reference_verdict.cpp)
target_link_libraries(calsweep_reference PUBLIC calsweep_base)
target_compile_options(calsweep_reference PRIVATE -O1)

calsweep_test(engine_tests
  SOURCES answers_test.cpp
    comparisons_test.cpp coverage_test.cpp decision_study_test.cpp decisions_test.cpp
    inference_test.cpp known_answers_test.cpp market_test.cpp oracles_test.cpp pairing_test.cpp
    reference_test.cpp sweep_test.cpp weights_test.cpp
  LIBRARIES calsweep_coverage_worlds calsweep_reference)

find_package(GTest REQUIRED)
include(GoogleTest)

# calsweep_test(NAME SOURCES ... LIBRARIES ...): a GoogleTest program whose tests CTest lists.
function(calsweep_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE
    calsweep_base ${TEST_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O1) # Halves the time to compile a test.
  target_compile_definitions(${name} PRIVATE CALSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_subdirectory(archive)
add_subdirectory(fuzz)

add_subdirectory(output)

add_subdirectory(simulate)
add_subdirectory(plan)
add_subdirectory(study)
add_subdirectory(engine)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(cluster)

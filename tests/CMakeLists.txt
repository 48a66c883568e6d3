find_package(GTest REQUIRED)
include(GoogleTest)
include(CommandTests.cmake)

# calsweep_test(NAME SOURCES ... LIBRARIES ...): a GoogleTest program whose tests CTest lists.
function(calsweep_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${name}_objects OBJECT ${TEST_SOURCES}) # The emulator's tests link them again.
  target_link_libraries(${name}_objects PUBLIC
    calsweep_base ${TEST_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Halves the time to compile a test.
  target_compile_options(${name}_objects PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  target_compile_definitions(${name}_objects PRIVATE CALSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}_objects)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

foreach(room IN LISTS rooms)
  cmake_path(GET room FILENAME name)
  add_subdirectory(${name})
endforeach()
add_subdirectory(fuzz)
add_subdirectory(released)
add_subdirectory(cluster)
add_subdirectory(emulator)

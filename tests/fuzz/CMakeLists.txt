# docs/testing.md says how to build and run the fuzzer.
option(CALSWEEP_FUZZER "Build the libFuzzer program, with Clang" OFF)

add_library(calsweep_fuzz_targets STATIC hdf5_target.cpp job_targets.cpp text_targets.cpp)
target_link_libraries(calsweep_fuzz_targets PUBLIC calsweep_apps)
calsweep_test(fuzz_replay_test SOURCES replay_test.cpp LIBRARIES calsweep_fuzz_targets)

add_library(calsweep_fuzz_entry OBJECT fuzzer.cpp)
if(CALSWEEP_FUZZER)
  target_compile_options(calsweep_kernels PRIVATE
    -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/ignored.txt)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE calsweep_fuzz_entry calsweep_fuzz_targets -fsanitize=fuzzer)
endif()

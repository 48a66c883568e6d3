# The CUDA code without a card. Nothing here is installed.

# The emulator defines the runtime's private functions, which change from toolkit to toolkit.
if(NOT CMAKE_CUDA_COMPILER OR NOT CUDAToolkit_VERSION MATCHES "^13\\.0\\.")
  add_test(NAME Emulated.All COMMAND sh -c "echo The emulator needs CUDA 13.0. && exit 77")
  set_tests_properties(Emulated.All PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(EMULATOR_ZSTD REQUIRED IMPORTED_TARGET libzstd)

# Objects, so that the linker takes them and leaves the real runtime's library unused.
add_library(cuda_emulator OBJECT
  arithmetic.cpp cooperation.cpp counts_file.cpp device_calls.cpp fat_binary.cpp grid.cpp
  launch_calls.cpp machine.cpp memory_access.cpp memory_calls.cpp ptx_decoder.cpp thread_order.cpp)
target_link_libraries(cuda_emulator PUBLIC calsweep_base PkgConfig::EMULATOR_ZSTD)
target_include_directories(cuda_emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(cuda_emulator PRIVATE -O2)

# emulated(NAME PROGRAM): the same objects and libraries as PROGRAM, on the emulator.
function(emulated name program)
  add_executable(${name} $<TARGET_OBJECTS:${program}>)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(${name} PRIVATE cuda_emulator ${libraries})
endfunction()

emulated(calsweep-emulated calsweep)
if(TARGET calsweep-mpi)
  emulated(calsweep-emulated-mpi calsweep-mpi)
endif()

set(race_check CALSWEEP_EMULATOR_RACES=1)

# Not named *_tests, which the GPU bundle would take.
add_executable(emulated_engine_check)
target_link_libraries(emulated_engine_check PRIVATE
  cuda_emulator kernels_tests_objects engine_tests_objects pipeline_tests_objects)
gtest_discover_tests(emulated_engine_check TEST_FILTER */cuda TEST_PREFIX Emulated.
  DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT ${race_check})

foreach(program planted_faults planted_races known_costs)
  add_executable(${program} ${program}.cu)
  target_link_libraries(${program} PRIVATE cuda_emulator)
endforeach()

# emulated_test(NAME TESTS [MPI]): Python's unit tests of the emulated program.
function(emulated_test name tests)
  command_test(Emulated.${name} PROGRAM calsweep-emulated NEEDS Python ${ARGN}
    COMMAND ${unittest} ${tests})
  set_property(TEST Emulated.${name} APPEND PROPERTY ENVIRONMENT ${race_check})
  set_property(TEST Emulated.${name} PROPERTY
    SKIP_REGULAR_EXPRESSION "skipped 'this build holds no PTX")
endfunction()

emulated_test(PlantedFaults faults_test)
emulated_test(OneProcess cards_test.OneProcess)
emulated_test(Choice choice_test)
emulated_test(Counts cards_test.Counts)
emulated_test(PlainBudgets clusters_test.ClusterSizes.test_a_plain_run)
emulated_test(AnalysisBudgets clusters_test.ClusterSizes.test_every_analysis)
emulated_test(SweepBudgets clusters_test.ClusterSizes.test_a_wide_sweep)
emulated_test(Bundle bundle_test)
emulated_test(Ranks cards_test.Ranks MPI)

# Tests that run the programs as users do.
find_package(Python3 3.10 COMPONENTS Interpreter)
set(unittest ${Python3_EXECUTABLE} -m unittest -v)
set(mpiexec "")
if(TARGET calsweep-mpi AND MPIEXEC_EXECUTABLE)
  set(mpiexec ${MPIEXEC_EXECUTABLE})
endif()

# Open MPI may run as root with more ranks than CPUs, and uses no network but loopback.
# Waiting ranks sleep by themselves, which on a busy machine is much faster than yielding.
set(command_environment
  MPIEXEC=${mpiexec} PYTHONPATH=${CMAKE_CURRENT_LIST_DIR}/cluster PYTHONDONTWRITEBYTECODE=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=0
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
  # Open MPI 5's launcher has its own names.
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
  # Its shared memory must fit under the limit on files that one test sets.
  OMPI_MCA_btl_sm_segment_size=4194304)

# command_test(NAME [PROGRAM target] NEEDS Python|MPI... COMMAND ...): skips, with the reason, if a
# need is not met. The variable CALSWEEP names the program.
function(command_test name)
  cmake_parse_arguments(TEST "" "PROGRAM" "NEEDS;COMMAND" ${ARGN})
  if(NOT TEST_PROGRAM)
    set(TEST_PROGRAM calsweep)
  endif()
  if("MPI" IN_LIST TEST_NEEDS AND NOT mpiexec)
    set(TEST_COMMAND sh -c "echo There is no MPI. && exit 77")
  elseif("Python" IN_LIST TEST_NEEDS AND NOT Python3_FOUND)
    set(TEST_COMMAND sh -c "echo There is no Python. && exit 77")
  endif()
  add_test(NAME ${name} COMMAND ${TEST_COMMAND} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "CALSWEEP=$<TARGET_FILE:${TEST_PROGRAM}>;${command_environment}"
    SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

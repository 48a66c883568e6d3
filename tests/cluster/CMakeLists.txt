calsweep_test(checkpoint_tests SOURCES format_test.cpp LIBRARIES calsweep_engine)

find_package(Python3 3.10 COMPONENTS Interpreter)
set(mpiexec "")
if(TARGET calsweep-mpi AND MPIEXEC_EXECUTABLE)
  set(mpiexec ${MPIEXEC_EXECUTABLE})
endif()

# Open MPI may run as root with more ranks than CPUs, and uses no network but loopback.
# Waiting ranks sleep by themselves, which on a busy machine is much faster than yielding.
set(environment
  CALSWEEP=$<TARGET_FILE:calsweep> MPIEXEC=${mpiexec} PYTHONDONTWRITEBYTECODE=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=0
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)

# cluster_test(NAME NEEDS Python|MPI... COMMAND ...): skips, with the reason, if a need is not met.
function(cluster_test name)
  cmake_parse_arguments(TEST "" "" "NEEDS;COMMAND" ${ARGN})
  if("MPI" IN_LIST TEST_NEEDS AND NOT mpiexec)
    set(TEST_COMMAND sh -c "echo There is no MPI. && exit 77")
  elseif("Python" IN_LIST TEST_NEEDS AND NOT Python3_FOUND)
    set(TEST_COMMAND sh -c "echo There is no Python. && exit 77")
  endif()
  add_test(NAME Cluster.${name} COMMAND ${TEST_COMMAND}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Cluster.${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

if(mpiexec)
  # Not named *_tests, which the GPU bundle would run without a launcher.
  add_executable(mpi_team_check team_test.cpp)
  target_link_libraries(mpi_team_check PRIVATE calsweep_mpi calsweep_engine GTest::gmock)
  target_compile_options(mpi_team_check PRIVATE -O1)
  target_compile_definitions(mpi_team_check PRIVATE CALSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

set(unittest ${Python3_EXECUTABLE} -m unittest -v)
set(kills ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/bench/kills.py
  --program $<TARGET_FILE:calsweep> --seed 1)

cluster_test(Team NEEDS MPI COMMAND ${mpiexec} -n 3 $<TARGET_FILE:mpi_team_check> --gtest_brief=1)
cluster_test(SameTables NEEDS Python MPI COMMAND ${unittest} ranks_test)
cluster_test(Failures NEEDS Python MPI COMMAND ${unittest} failures_test)
cluster_test(Checkpoints NEEDS Python COMMAND ${unittest} checkpoint_test)
cluster_test(Kills NEEDS Python COMMAND ${kills} --kills 12)
cluster_test(KillsOfRanks NEEDS Python MPI COMMAND ${kills} --kills 8 --mpiexec ${mpiexec})
cluster_test(TwoHosts NEEDS Python MPI
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-two-hosts.sh ${unittest} hosts_test)
cluster_test(Slurm NEEDS Python MPI
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-slurm.sh ${unittest} slurm_test)

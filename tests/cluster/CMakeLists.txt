if(mpiexec)
  # Not named *_tests, which the GPU bundle would run without a launcher.
  add_executable(mpi_team_check team_test.cpp)
  target_link_libraries(mpi_team_check PRIVATE calsweep_apps calsweep_mpi GTest::gmock)
  target_compile_options(mpi_team_check PRIVATE -O1)
  target_compile_definitions(mpi_team_check PRIVATE CALSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

  add_library(threadless_mpi MODULE threadless_mpi.cpp)
  target_link_libraries(threadless_mpi PRIVATE calsweep_mpi)
  set_target_properties(threadless_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

set(kills ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/bench/kills.py
  --program $<TARGET_FILE:calsweep> --seed 1)

command_test(Cluster.Team NEEDS MPI COMMAND ${mpiexec} -n 3 $<TARGET_FILE:mpi_team_check> --gtest_brief=1)
command_test(Cluster.SameTables NEEDS Python MPI COMMAND ${unittest} ranks_test)
command_test(Cluster.Failures NEEDS Python MPI COMMAND ${unittest} failures_test)
command_test(Cluster.Checkpoints NEEDS Python COMMAND ${unittest} checkpoint_test)
command_test(Cluster.Kills NEEDS Python COMMAND ${kills} --kills 12)
command_test(Cluster.KillsOfRanks NEEDS Python MPI COMMAND ${kills} --kills 8 --mpiexec ${mpiexec})
command_test(Cluster.TwoHosts NEEDS Python MPI
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-two-hosts.sh ${unittest} hosts_test)
command_test(Cluster.Slurm NEEDS Python MPI
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-slurm.sh ${unittest} slurm_test)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "There is no MPI, so calsweep-mpi is not built")
  return()
endif()

add_library(calsweep_mpi STATIC failure.cpp mpi_team.cpp)
target_link_libraries(calsweep_mpi PUBLIC calsweep_base MPI::MPI_CXX)

add_executable(calsweep-mpi main.cpp)
target_link_libraries(calsweep-mpi PRIVATE calsweep_cli calsweep_mpi)

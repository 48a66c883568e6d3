set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "There is no MPI, so calsweep-mpi is not built")
  return()
endif()

# Apart from calsweep_apps, so that calsweep itself needs no MPI.
add_library(calsweep_mpi STATIC failure.cpp mpi_team.cpp)
target_link_libraries(calsweep_mpi PUBLIC calsweep_runtime MPI::MPI_CXX)

add_executable(calsweep-mpi main.cpp)
target_link_libraries(calsweep-mpi PRIVATE calsweep_apps calsweep_mpi)

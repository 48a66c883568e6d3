find_package(CLI11 REQUIRED)

# Everything but main(), so that calsweep-mpi shares it.
add_library(calsweep_cli STATIC
  commands.cpp
  program.cpp
  setting_options.cpp
  simulate_command.cpp
)
target_link_libraries(calsweep_cli PUBLIC
  calsweep_base
  calsweep_plan
  calsweep_simulate
  CLI11::CLI11
)
target_compile_options(calsweep_cli PRIVATE -O1) # CLI11 is slow to optimise, and never hot.

add_executable(calsweep main.cpp)
target_link_libraries(calsweep PRIVATE calsweep_cli)

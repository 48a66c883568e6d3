find_package(CLI11 REQUIRED)

# Everything but main(), so that calsweep-mpi shares it.
add_library(calsweep_cli STATIC
  analysis_run.cpp
  analyze_command.cpp
  analyze_hint.cpp
  commands.cpp
  devices_command.cpp
  findings_text.cpp
  import_command.cpp
  inspect_command.cpp
  layout.cpp
  lock_command.cpp
  program.cpp
  progress.cpp
  run_json.cpp
  setting_options.cpp
  simulate_command.cpp
  stop_signals.cpp
  summary.cpp
  summary_text.cpp
)
target_link_libraries(calsweep_cli PUBLIC
  calsweep_base
  calsweep_engine
  calsweep_import
  calsweep_inspect
  calsweep_lock
  calsweep_report
  calsweep_simulate
  CLI11::CLI11
)
target_compile_options(calsweep_cli PRIVATE -O1) # CLI11 is slow to optimise, and never hot.

set(cuda_backend "not built")
if(CMAKE_CUDA_COMPILER)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set(cuda_backend "CUDA ${CUDAToolkit_VERSION}, for the architectures ${architectures}")
endif()
set_property(SOURCE program.cpp run_json.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS CALSWEEP_VERSION="${PROJECT_VERSION}")
set_property(SOURCE program.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS CALSWEEP_CUDA_BACKEND="${cuda_backend}")

add_executable(calsweep main.cpp)
target_link_libraries(calsweep PRIVATE calsweep_cli)

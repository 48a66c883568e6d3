find_package(CLI11 REQUIRED)

set(cli_sources
  cli/analysis_run.cpp cli/analyze_command.cpp cli/analyze_hint.cpp cli/apply_command.cpp
  cli/commands.cpp cli/devices_command.cpp cli/import_command.cpp cli/inspect_command.cpp cli/lock_command.cpp
  cli/program.cpp cli/progress.cpp cli/run_json.cpp cli/setting_options.cpp cli/simulate_command.cpp
  cli/result_writer.cpp cli/stop_signals.cpp)

# Everything but main(), so that calsweep-mpi shares it.
add_library(calsweep_apps STATIC ${cli_sources}
  apply/apply.cpp apply/copied_lines.cpp apply/copied_table.cpp apply/forecast_mapper.cpp apply/new_forecasts.cpp
  apply/recalibrated_columns.cpp apply/saved_results.cpp apply/stored_maps.cpp
  import/archive_chunks.cpp import/destination.cpp import/import.cpp import/merged_table.cpp
  import/survey.cpp
  inspect/column_clues.cpp inspect/column_profile.cpp inspect/inspect.cpp
  inspect/readings.cpp inspect/suggestion.cpp inspect/table_summary.cpp
  simulate/archive_writer.cpp simulate/daily_paths.cpp simulate/generator.cpp
  simulate/validation.cpp)
target_link_libraries(calsweep_apps PUBLIC calsweep_pipeline calsweep_results CLI11::CLI11)
# CLI11 is slow to optimise, and never hot. A source with options of its own leaves a unity build.
if(NOT CMAKE_UNITY_BUILD)
  set_property(SOURCE ${cli_sources} PROPERTY COMPILE_OPTIONS -O1)
endif()

set(cuda_backend "not built")
if(CMAKE_CUDA_COMPILER)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set(cuda_backend "CUDA ${CUDAToolkit_VERSION}, for the architectures ${architectures}")
endif()
set_property(SOURCE cli/program.cpp cli/run_json.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS CALSWEEP_VERSION="${PROJECT_VERSION}")
set_property(SOURCE cli/program.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS CALSWEEP_CUDA_BACKEND="${cuda_backend}")

add_executable(calsweep cli/main.cpp)
target_link_libraries(calsweep PRIVATE calsweep_apps)

add_subdirectory(mpi)

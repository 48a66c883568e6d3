add_library(calsweep_runtime STATIC
  budget.cpp checkpoint.cpp durable.cpp grant.cpp profiler_range.cpp reporter.cpp spill_file.cpp)
target_link_libraries(calsweep_runtime PUBLIC calsweep_core)
target_compile_definitions(calsweep_runtime PRIVATE CALSWEEP_VERSION="${PROJECT_VERSION}")

if(CMAKE_CUDA_COMPILER)
  set_property(SOURCE profiler_range.cpp PROPERTY COMPILE_DEFINITIONS CALSWEEP_NVTX)
  target_include_directories(calsweep_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(calsweep_runtime PRIVATE ${CMAKE_DL_LIBS})
endif()

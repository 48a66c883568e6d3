find_package(hwy REQUIRED)

add_library(calsweep_kernels STATIC
  cpu_backend.cpp cpu_sorter.cpp serial_grid.cpp simd_clusters.cpp simd_lanes.cpp)
target_link_libraries(calsweep_kernels PUBLIC calsweep_base PRIVATE hwy::hwy hwy::hwy_contrib)
# Lets the compiler vectorise comparisons, here and in what links this. It changes no value.
target_compile_options(calsweep_kernels PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)

if(CMAKE_CUDA_COMPILER)
  target_sources(calsweep_kernels PRIVATE cuda_backend.cu)
  # Left to itself, ptxas spills a few registers in Thrust's reduce_by_key. 168 is enough for every
  # kernel, and still lets a block of 384 threads start. A spill is a warning, so an error in CI.
  target_compile_options(calsweep_kernels PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xptxas=--warn-on-spills,--maxrregcount=168,--override-directive-values;-Xcompiler=-Wall,-Wextra,-ffp-contract=off>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${CALSWEEP_WERROR}>>:-Werror=all-warnings>")
  target_link_libraries(calsweep_kernels PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  find_path(CALSWEEP_THRUST_DIR thrust/sort.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
else()
  target_sources(calsweep_kernels PRIVATE cuda_absent.cpp)
  find_path(CALSWEEP_THRUST_DIR thrust/sort.h REQUIRED)
endif()
target_include_directories(calsweep_kernels SYSTEM PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:${CALSWEEP_THRUST_DIR}>)
set_source_files_properties(cpu_sorter.cpp PROPERTIES
  COMPILE_DEFINITIONS THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
# Highway includes these again for each instruction set.
set_source_files_properties(simd_clusters.cpp simd_lanes.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

find_package(hwy REQUIRED)

add_library(calsweep_kernels STATIC
  clusters/host_devices.cpp clusters/thread_gatherer.cpp shared/parts.cpp
  cpu/block_builder.cpp cpu/block_store.cpp cpu/cpu_backend.cpp cpu/cpu_resampler.cpp
  cpu/rate_schedule.cpp cpu/simd_clusters.cpp cpu/simd_lanes.cpp cpu/simd_sweep.cpp
  cuda/serial_grid.cpp)
target_link_libraries(calsweep_kernels PUBLIC calsweep_runtime PRIVATE hwy::hwy hwy::hwy_contrib)
# Lets the compiler vectorise comparisons, here and in what links this. It changes no value.
target_compile_options(calsweep_kernels PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)
# Vectors are passed only to functions that are inlined, so their calling convention is no matter.
target_compile_options(calsweep_kernels PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>)

calsweep_card_sources(calsweep_kernels cuda/cuda_backend.cu cuda/cuda_cards.cu cuda/cuda_device.cu
  cuda/cuda_resampler.cu cuda/cuda_scan.cu)
if(CMAKE_CUDA_COMPILER)
  target_compile_definitions(calsweep_kernels PUBLIC CALSWEEP_HAS_CUDA)
  set_source_files_properties(cuda/cuda_device.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # It has only CUB's kernels, one of which spills 24 bytes as CUB tunes it for the B200.
  set_source_files_properties(cuda/cuda_scan.cu PROPERTIES COMPILE_OPTIONS -Xptxas=--disable-warnings)
  find_path(CALSWEEP_THRUST_DIR thrust/sort.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
else()
  target_sources(calsweep_kernels PRIVATE cuda/cuda_absent.cpp)
  find_path(CALSWEEP_THRUST_DIR thrust/sort.h PATH_SUFFIXES cccl REQUIRED)
endif()
target_include_directories(calsweep_kernels SYSTEM PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:${CALSWEEP_THRUST_DIR}>)
# The CPU's loops are compiled for AVX-512, for AVX2, and for any processor.
target_compile_definitions(calsweep_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP>"
  "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)>")
# Highway includes these again for each instruction set.
set_source_files_properties(cpu/simd_clusters.cpp cpu/simd_lanes.cpp cpu/simd_sweep.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

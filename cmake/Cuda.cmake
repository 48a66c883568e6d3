# calsweep_card_sources(TARGET FILE...): adds .cu files, and all that they are compiled and linked
# with. Without CUDA it does nothing.
function(calsweep_card_sources target)
  if(NOT CMAKE_CUDA_COMPILER)
    return()
  endif()
  target_sources(${target} PRIVATE ${ARGN})
  # ptxas chooses each kernel's registers, so that its blocks can start on every architecture.
  # A spill is a warning, and so an error in CI.
  set(options --fmad=false -Xcompiler=-Wall,-Wextra,-ffp-contract=off -Xptxas=--warn-on-spills)
  if(CALSWEEP_WERROR)
    list(APPEND options -Werror=all-warnings)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
  # No sort or scan is of 2^31 items, so Thrust need not compile each kernel twice.
  target_compile_definitions(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:THRUST_FORCE_32_BIT_OFFSET_TYPE>)
  target_link_libraries(${target} PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endfunction()

# Turns CUDA on if it is wanted and there is a toolkit. CMAKE_CUDA_COMPILER then names nvcc.
if(NOT CALSWEEP_CUDA)
  set(CMAKE_CUDA_COMPILER "")
  return()
endif()
find_program(CALSWEEP_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  if(NOT CALSWEEP_NVCC)
    message(STATUS "No CUDA toolkit was found: building for the CPU alone")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER ${CALSWEEP_NVCC})
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75)
  set(cards_are_unnamed ON)
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# Machine code for the A100 (which also runs on an A40 or L40), the H100 and the B200. For any other
# card since Turing, the driver compiles PTX at the first start.
if(cards_are_unnamed)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real)
  endif()
endif()
# CMake 3.25 does not know that nvcc takes C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)

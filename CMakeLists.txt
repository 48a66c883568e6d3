cmake_minimum_required(VERSION 3.22)
project(calsweep VERSION 0.3.0 LANGUAGES C CXX)

option(CALSWEEP_ARROW "Read Parquet and Arrow files if there is Apache Arrow" ON)
option(CALSWEEP_FETCH_ARROW "Fetch Apache Arrow with pip if it is not installed" OFF)
option(CALSWEEP_CUDA "Build the CUDA backend if there is a toolkit" ON)
option(CALSWEEP_PYTHON "Build the Python module" OFF)
option(CALSWEEP_TESTS "Build the tests and benchmarks" ON)
option(CALSWEEP_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The installed library is a shared one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Most of a file's time goes to library headers, so several files are compiled as one.
option(CMAKE_UNITY_BUILD "Compile several sources at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12 CACHE STRING "How many")

if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW) # Boost is found by its own package file.
endif()
# Conda's compiler must not be given the system's headers.
if(DEFINED ENV{CONDA_PREFIX} AND CMAKE_CXX_COMPILER MATCHES "^$ENV{CONDA_PREFIX}/")
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

include(cmake/Cuda.cmake)
include(cmake/Arrow.cmake)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# What every target of the project is compiled with. Fused multiply-add would make the tables
# depend on the processor.
add_library(calsweep_base INTERFACE)
target_include_directories(calsweep_base INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_compile_options(calsweep_base INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>" # Unity builds raise it falsely.
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${CALSWEEP_WERROR}>>:-Werror>")
target_link_libraries(calsweep_base INTERFACE fmt::fmt OpenMP::OpenMP_CXX)
# Debian's fmt has join in format.h, and format in core.h. From version 11, only ranges.h has both.
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  target_compile_options(calsweep_base INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-includefmt/ranges.h>")
endif()

# Each room may include only those before it. scripts/check-includes.py reads this list.
set(rooms
  src/core src/runtime kernels src/input src/plan src/slicing src/engine src/analyses src/pipeline
  src/results src/apps)
foreach(room IN LISTS rooms)
  add_subdirectory(${room})
endforeach()
if(SKBUILD OR CALSWEEP_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/InstallArrow.cmake)
if(SKBUILD)
  include(cmake/InstallInWheel.cmake)
else()
  include(cmake/Install.cmake)
endif()

if(CALSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

# Run by CPack on the staged files. The tarball is for machines on which nothing can be installed,
# so it carries the libraries it needs. The C and C++ runtimes, MPI and the GPU driver must be the
# machine's own.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

find_program(patchelf patchelf REQUIRED)
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(carried ${root}/lib/calsweep)
file(GLOB programs ${root}/bin/*)
file(GLOB_RECURSE library ${root}/lib*/libcalsweep.so.*.*.*)
file(GLOB plugin ${carried}/libcalsweep-arrow-*.so)

file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${programs} LIBRARIES ${library} MODULES ${plugin} RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES
    "^libcalsweep-apache-" # A fetched Arrow is there already.
    "^ld-linux" "^lib(c|m|mvec|dl|rt|pthread|resolv|stdc\\+\\+|gcc_s|cuda|mpi|mpi_cxx)\\.so")
file(COPY ${needed} DESTINATION ${carried} FOLLOW_SYMLINK_CHAIN)

file(GLOB copies ${carried}/*.so*)
foreach(binary IN LISTS programs library copies)
  if(NOT IS_SYMLINK ${binary})
    cmake_path(GET binary PARENT_PATH folder)
    file(RELATIVE_PATH path_to_carried ${folder} ${carried})
    execute_process(COMMAND ${patchelf} --set-rpath "$ORIGIN/${path_to_carried}" ${binary}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()

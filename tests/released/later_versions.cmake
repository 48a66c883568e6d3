# Usage: cmake -DVERSION=... -DVERSION_FILE=... -P later_versions.cmake
# Gives the build's package other version numbers, and asks for it as 0.1.0/user does.
cmake_minimum_required(VERSION 3.22)
file(READ ${VERSION_FILE} version_check)

function(expect_found installed expected)
  set(package ${CMAKE_CURRENT_BINARY_DIR}/calsweep-${installed})
  string(REPLACE "\"${VERSION}\"" "\"${installed}\"" renumbered "${version_check}")
  file(WRITE ${package}/calsweep-config-version.cmake "${renumbered}")
  file(WRITE ${package}/calsweep-config.cmake "")
  unset(calsweep_DIR CACHE)
  find_package(calsweep 0.1 QUIET CONFIG PATHS ${package} NO_DEFAULT_PATH)
  if(NOT calsweep_CONSIDERED_VERSIONS STREQUAL installed OR NOT calsweep_FOUND EQUAL expected)
    message(SEND_ERROR "With ${installed} installed, find_package(calsweep 0.1) gave "
      "${calsweep_FOUND} after considering '${calsweep_CONSIDERED_VERSIONS}'.")
  endif()
endfunction()

foreach(later 0.1.1 0.2.0 1.0.0)
  expect_found(${later} 1)
endforeach()
expect_found(0.0.9 0)

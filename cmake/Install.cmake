# What `cmake --install` and CPack deliver: the programs, and the library with its CMake package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# One shared library that exports only the public API, so that a user's build needs neither CUDA nor
# the headers of any dependency.
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_library(calsweep_library SHARED src/pipeline/analyze.cpp src/core/table.cpp)
target_link_libraries(calsweep_library PRIVATE calsweep_pipeline)
target_link_options(calsweep_library PRIVATE
  LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:--as-needed)
target_compile_features(calsweep_library PUBLIC cxx_std_20)
# A minor version may add members to the API's structs, which changes their size. Programs are
# therefore rebuilt for each one, and the SOVERSION keeps an old binary from loading a new library.
set_target_properties(calsweep_library PROPERTIES
  OUTPUT_NAME calsweep
  EXPORT_NAME calsweep
  LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(programs calsweep)
if(TARGET calsweep-mpi)
  list(APPEND programs calsweep-mpi)
endif()
# Dependencies from a cluster's modules are then found without loading the modules again.
set_target_properties(${programs} calsweep_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/calsweep)
# Source written for one version builds against every later one.
write_basic_package_version_file(calsweep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS ${programs})
install(TARGETS calsweep_library EXPORT calsweep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT calsweep NAMESPACE calsweep:: FILE calsweep-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/calsweep-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY include/calsweep TYPE INCLUDE)
install(DIRECTORY docs data scripts/slurm TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The calsweep maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Tells whether probability forecasts are calibrated")
set(CPACK_PACKAGE_DESCRIPTION
  "Reliability tables with cluster-bootstrap intervals for large archives, on GPUs or CPUs.")
set(CPACK_PACKAGE_FILE_NAME calsweep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/CarryLibraries.cmake)
include(CPack)

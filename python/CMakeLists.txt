# The extension calsweep._native. Python_EXECUTABLE chooses the Python, which must have nanobind.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(calsweep_python NB_DOMAIN calsweep NB_SUPPRESS_WARNINGS
  extension/bind_count_labels.cpp extension/bind_inputs.cpp extension/bind_results.cpp
  extension/chunked_array.cpp extension/held_results.cpp extension/module.cpp extension/watch.cpp)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(calsweep_python PRIVATE calsweep_apps)
target_compile_definitions(calsweep_python PRIVATE CALSWEEP_VERSION="${PROJECT_VERSION}")
# Another module in the process may carry its own CUDA runtime, or its own copy of a header library.
target_link_options(calsweep_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(calsweep_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/calsweep)

if(SKBUILD)
  # Dependencies from conda or a cluster's modules are then found where the build found them.
  set_target_properties(calsweep_python calsweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # A RUNPATH would hide Python's own search path from the module's libraries, but not from theirs.
  # Under conda's Python, the system's libcrypto would then meet conda's libssl, and fail to load.
  target_link_options(calsweep_python PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS calsweep_python DESTINATION .)
  return()
endif()

# With these links, PYTHONPATH=BUILD/python runs the sources as they stand.
set(package ${CMAKE_CURRENT_BINARY_DIR}/calsweep)
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/calsweep ${package}/bin/calsweep SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib ${package}/lib SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS calsweep/*.py calsweep/*.pyi)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

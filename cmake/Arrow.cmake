# Defines calsweep_apache_arrow, the libraries that read Parquet and Arrow files, if there are any:
# an installed Apache Arrow, or else the one that scripts/fetch-arrow.sh takes from pyarrow.
set(plugin_folder lib/calsweep)
if(NOT CALSWEEP_ARROW)
  return()
endif()

# Arrow's packages accept only their own major version as a request.
find_package(Parquet QUIET CONFIG)
if(Parquet_FOUND AND Parquet_VERSION VERSION_GREATER_EQUAL 25)
  message(STATUS "Parquet and Arrow files are read by ${Parquet_DIR}")
  add_library(calsweep_apache_arrow INTERFACE)
  target_link_libraries(calsweep_apache_arrow INTERFACE Parquet::parquet_shared)
  return()
endif()

set(CALSWEEP_ARROW_FOLDER ${PROJECT_SOURCE_DIR}/build-arrow CACHE PATH "Where Arrow is fetched to")
if(CALSWEEP_FETCH_ARROW)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-arrow.sh ${CALSWEEP_ARROW_FOLDER}
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Apache Arrow could not be fetched. That needs python3 with venv, patchelf "
      "and a Python package index. -DCALSWEEP_ARROW=OFF builds without Parquet.")
  endif()
endif()

file(GLOB fetched_arrow_libraries ${CALSWEEP_ARROW_FOLDER}/carried/*.so.*)
if(NOT fetched_arrow_libraries)
  message(STATUS "There is no Apache Arrow, so Parquet is not read: see docs/parquet.md")
  return()
endif()
add_library(calsweep_apache_arrow INTERFACE)
target_include_directories(calsweep_apache_arrow SYSTEM INTERFACE ${CALSWEEP_ARROW_FOLDER}/headers)
target_link_libraries(calsweep_apache_arrow INTERFACE ${fetched_arrow_libraries})

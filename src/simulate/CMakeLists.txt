find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)

add_library(calsweep_simulate STATIC archive_writer.cpp generator.cpp)
target_include_directories(calsweep_simulate SYSTEM PRIVATE ${LIBDEFLATE_INCLUDE_DIR})
target_link_libraries(calsweep_simulate
  PUBLIC calsweep_base PRIVATE calsweep_output ${LIBDEFLATE_LIBRARY})

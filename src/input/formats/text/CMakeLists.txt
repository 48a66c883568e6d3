find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)

add_library(calsweep_text STATIC
  blocks.cpp csv_header.cpp csv_source.cpp json_fields.cpp json_lines_source.cpp records.cpp
  text_source.cpp text_stream.cpp)
target_link_libraries(calsweep_text
  PUBLIC calsweep_source
  PRIVATE simdjson::simdjson ZLIB::ZLIB ${LIBCSV_LIBRARY})

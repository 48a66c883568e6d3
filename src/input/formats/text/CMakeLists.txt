find_package(Iconv REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_library(calsweep_text STATIC
  block_source.cpp blocks.cpp csv_header.cpp csv_records.cpp csv_source.cpp json_columns.cpp
  json_document.cpp json_document_source.cpp json_fields.cpp json_lines_source.cpp json_records.cpp
  json_table.cpp open_text.cpp records.cpp text_head.cpp text_source.cpp text_stream.cpp)
target_link_libraries(calsweep_text
  PUBLIC calsweep_source PRIVATE Iconv::Iconv simdjson::simdjson ZLIB::ZLIB PkgConfig::ZSTD)

# read_page_files(VARIABLE FILE...): the files' text, read again when any of them changes.
function(read_page_files variable)
  set(whole "")
  foreach(name IN LISTS ARGN)
    file(READ page/${name} text)
    string(APPEND whole "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  endforeach()
  set(${variable} "${whole}" PARENT_SCOPE)
endfunction()

read_page_files(PAGE_HTML report.html)
read_page_files(PAGE_STYLE report.css)
read_page_files(PAGE_SCRIPT elements.js results.js probe.js diagram.js sweep.js tables.js sections.js
  main.js)
configure_file(page_files.cpp.in page_files.cpp @ONLY)

add_library(calsweep_report STATIC
  count_labels.cpp diagram.cpp markup.cpp opening.cpp page_data.cpp report.cpp whole_archive.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(calsweep_report PUBLIC calsweep_base)

# read_page_files(VARIABLE FILE...): the files' text, read again when any of them changes.
function(read_page_files variable)
  set(whole "")
  foreach(name IN LISTS ARGN)
    file(READ report/page/${name} text)
    string(APPEND whole "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${name})
  endforeach()
  set(${variable} "${whole}" PARENT_SCOPE)
endfunction()

read_page_files(PAGE_HTML report.html)
read_page_files(PAGE_STYLE report.css)
read_page_files(PAGE_SCRIPT elements.js results.js probe.js axes.js diagram.js sweep.js tables.js
  sections.js scores.js forest.js plot.js decisions.js timeline.js overlay.js answers.js saving.js
  main.js)
configure_file(report/page_files.cpp.in page_files.cpp @ONLY)

find_package(PkgConfig REQUIRED)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET GLOBAL libisal)
add_library(calsweep_results STATIC
  files/chunk_filters.cpp files/csv.cpp files/hdf5_tables.cpp files/hdf5_writer.cpp
  files/result_folder.cpp files/staging_folder.cpp
  summary/answers.cpp summary/details_text.cpp summary/layout.cpp summary/leading_slices.cpp
  summary/next_steps.cpp summary/policy_text.cpp summary/screen.cpp summary/summary.cpp
  summary/verdict_text.cpp
  report/axis_range.cpp report/canvas.cpp report/count_labels.cpp report/diagram.cpp report/markup.cpp
  report/opening.cpp report/page_data.cpp report/report.cpp report/slice_diagrams.cpp
  report/sweep_map.cpp report/sweep_picture.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(calsweep_results
  PUBLIC calsweep_plan calsweep_runtime HDF5::HDF5
  PRIVATE calsweep_analyses PkgConfig::ISAL)

add_subdirectory(arrow)
add_subdirectory(hdf5)
add_subdirectory(text)

add_library(calsweep_formats STATIC array_source.cpp open_source.cpp origin.cpp)
target_link_libraries(calsweep_formats PUBLIC calsweep_arrow calsweep_hdf5 calsweep_text)

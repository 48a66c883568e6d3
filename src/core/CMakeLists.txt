find_package(Boost REQUIRED)

add_library(calsweep_core STATIC
  cell_text.cpp decimal.cpp distributions.cpp figure_text.cpp number.cpp rule.cpp
  table.cpp table_piece.cpp)
target_link_libraries(calsweep_core PUBLIC calsweep_base PRIVATE Boost::headers)
# The shared library has its own copy.
set_property(SOURCE table.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

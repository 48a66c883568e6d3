# The findings need statistics, and are built with the engine.
add_library(calsweep_study STATIC
  atom_registry.cpp
  calendar.cpp
  expression_builder.cpp
  expression_parser.cpp
  expression_tokens.cpp
  population.cpp
  selection.cpp
  slicer.cpp
)
target_link_libraries(calsweep_study PUBLIC calsweep_base calsweep_archive)

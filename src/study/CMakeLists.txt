add_library(calsweep_study STATIC
  atom_registry.cpp
  calendar.cpp
  expression_builder.cpp
  expression_parser.cpp
  expression_tokens.cpp
  findings.cpp
  gap_scan.cpp
  population.cpp
  selection.cpp
  slicer.cpp
  support_findings.cpp
)
target_link_libraries(calsweep_study PUBLIC calsweep_base calsweep_archive)

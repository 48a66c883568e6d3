add_library(calsweep_analyses STATIC
  reliability/rule_figures.cpp reliability/slice_figures.cpp reliability/smooth_ece.cpp
  compare/compare.cpp compare/pair_figures.cpp compare/pair_pass.cpp
  recalibration/cluster_scan.cpp recalibration/held_out_scores.cpp recalibration/maps.cpp
  recalibration/recalibrate.cpp recalibration/split.cpp
  findings/findings.cpp findings/gap_scan.cpp findings/support_findings.cpp)
target_link_libraries(calsweep_analyses PUBLIC calsweep_engine)

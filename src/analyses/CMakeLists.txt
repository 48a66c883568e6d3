add_library(calsweep_analyses STATIC
  reliability/rule_figures.cpp reliability/slice_figures.cpp reliability/smooth_ece.cpp
  compare/compare.cpp compare/pair_batch.cpp compare/pair_estimates.cpp compare/pair_intervals.cpp
  compare/leaderboard.cpp compare/pair_rows.cpp paired/paired_score.cpp
  skill/skill.cpp subgroups/search.cpp monitor/e_values.cpp
  recalibration/coarse_cells.cpp recalibration/held_out_scores.cpp recalibration/maps.cpp
  recalibration/recalibrate.cpp recalibration/split.cpp recalibration/trial.cpp
  verdict/calibration_test.cpp verdict/open_rows.cpp verdict/verdict.cpp
  verdict/verdict_findings.cpp
  assumptions/dependent_clusters.cpp assumptions/shared_outcomes.cpp
  findings/findings.cpp findings/gap_scan.cpp findings/slice_evidence.cpp
  findings/support_findings.cpp findings/unpaired_finding.cpp)
target_link_libraries(calsweep_analyses PUBLIC calsweep_engine)

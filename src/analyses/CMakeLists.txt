add_library(calsweep_analyses STATIC
  reliability/rule_figures.cpp reliability/slice_figures.cpp reliability/smooth_ece.cpp
  compare/compare.cpp compare/compared_slice.cpp compare/make_sides.cpp compare/pair_estimates.cpp
  compare/head_start.cpp compare/leaderboard.cpp compare/pair_rows.cpp paired/paired_score.cpp
  gaps/mean_gap.cpp edge/edge.cpp timeline/change.cpp timeline/timeline.cpp
  skill/skill.cpp subgroups/search.cpp monitor/e_values.cpp monitor/tempering.cpp
  recalibration/coarse_cells.cpp recalibration/held_out_scores.cpp recalibration/maps.cpp
  recalibration/recalibrate.cpp recalibration/split.cpp recalibration/trial.cpp
  recalibration/blend_trial.cpp recalibration/temperature.cpp
  fit/logistic_fit.cpp verdict/batch_residuals.cpp verdict/points.cpp verdict/residual_terms.cpp
  verdict/calibration_test.cpp verdict/open_rows.cpp verdict/verdict.cpp
  verdict/verdict_findings.cpp verdict/error_bound.cpp verdict/gap_shape.cpp verdict/run_shocks.cpp
  verdict/tail_test.cpp verdict/variances.cpp
  time/slice_times.cpp time/slow_waves.cpp time/time_cells.cpp assumptions/shared_outcomes.cpp
  findings/findings.cpp findings/gap_scan.cpp findings/slice_evidence.cpp
  findings/support_findings.cpp findings/unpaired_finding.cpp)
calsweep_card_sources(calsweep_analyses compare/pair_sums.cu monitor/bet_sums.cu
  recalibration/held_out_sums.cu skill/skill_sums.cu subgroups/subgroup_sums.cu
  verdict/residual_sums.cu edge/edge_sums.cu timeline/span_sums.cu recalibration/blend_sums.cu)
target_link_libraries(calsweep_analyses PUBLIC calsweep_engine)

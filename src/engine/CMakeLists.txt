find_package(Boost REQUIRED)

set(sources
  binning/binning binning/cut_list binning/isotonic binning/page_pass binning/profile binning/rule
  binning/slice_bins
  bootstrap/block_builder bootstrap/block_store bootstrap/cluster_entries bootstrap/cluster_pass
  bootstrap/layout bootstrap/replicates bootstrap/resample bootstrap/support bootstrap/waves
  compare/compare compare/pair_figures compare/pair_pass
  engine/analyze engine/device_choice engine/engine engine/self_check engine/slice_run
  engine/slice_tables
  recalibration/cluster_scan recalibration/held_out_scores recalibration/maps
  recalibration/recalibrate recalibration/split
  stats/distributions stats/rule_figures stats/slice_figures stats/smooth_ece
  store/rank_exchange store/read_rows store/row_store
  study/findings study/gap_scan study/support_findings
  work/budget work/checkpoint work/grant work/monitor work/spill_file
)
list(TRANSFORM sources REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1.cpp")

add_library(calsweep_engine STATIC ${sources})
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/runtime/checkpoint.cpp
  PROPERTY COMPILE_DEFINITIONS CALSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(calsweep_engine
  PUBLIC calsweep_kernels calsweep_archive calsweep_study calsweep_plan calsweep_output
  PRIVATE Boost::headers)

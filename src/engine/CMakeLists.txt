add_library(calsweep_engine STATIC
  store/batch.cpp store/rank_exchange.cpp store/read_rows.cpp store/row_store.cpp
  store/day_sums.cpp store/weight_bounds.cpp
  binning/binning.cpp binning/build_profiles.cpp binning/cut_list.cpp binning/isotonic.cpp
  binning/profile.cpp binning/slice_bins.cpp
  entries/cells.cpp entries/row_passes.cpp
  residuals/logistic_fit.cpp residuals/points.cpp residuals/residual_terms.cpp
  bootstrap/layout.cpp bootstrap/replicates.cpp bootstrap/resample.cpp bootstrap/support.cpp
  bootstrap/support_lists.cpp bootstrap/waves.cpp)
target_link_libraries(calsweep_engine PUBLIC calsweep_kernels calsweep_slicing)

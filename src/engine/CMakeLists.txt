add_library(calsweep_engine STATIC
  store/batch.cpp store/class_sums.cpp store/rank_exchange.cpp store/read_rows.cpp
  store/row_store.cpp store/time_sample.cpp store/weight_bounds.cpp
  binning/binning.cpp binning/build_profiles.cpp binning/cut_list.cpp binning/isotonic.cpp
  binning/profile.cpp binning/slice_bins.cpp
  clusters/cells.cpp clusters/large_buckets.cpp clusters/make_entries.cpp clusters/round.cpp
  support/cluster_support.cpp support/span_sizes.cpp support/support.cpp
  bootstrap/layout.cpp bootstrap/replicates.cpp bootstrap/resample.cpp bootstrap/shared_entries.cpp
  bootstrap/summed_slices.cpp bootstrap/waves.cpp)
calsweep_card_sources(calsweep_engine clusters/make_entries.cu support/support_sums.cu)
target_link_libraries(calsweep_engine PUBLIC calsweep_kernels calsweep_slicing)

add_library(calsweep_pipeline STATIC
  analyze.cpp collect_tables.cpp device_choice.cpp run_engine.cpp self_check.cpp slice_run.cpp
  slice_tables.cpp)
target_link_libraries(calsweep_pipeline PUBLIC calsweep_analyses PRIVATE calsweep_plan)

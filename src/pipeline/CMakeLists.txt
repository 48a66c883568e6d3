add_library(calsweep_pipeline STATIC
  analyze.cpp collect_tables.cpp device_choice.cpp batch_run.cpp batches.cpp card_choice.cpp
  cpu_time.cpp early_reads.cpp fail_condition.cpp job.cpp question_search.cpp run_engine.cpp
  self_check.cpp slice_tables.cpp)
target_link_libraries(calsweep_pipeline PUBLIC calsweep_analyses PRIVATE calsweep_plan)
# The shared library has its own copy.
set_property(SOURCE analyze.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

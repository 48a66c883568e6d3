find_package(benchmark REQUIRED)

add_executable(kernels_bench kernels_bench.cpp)
target_link_libraries(kernels_bench PRIVATE calsweep_engine benchmark::benchmark_main)

foreach(study coverage_study decision_study inference_study market_study)
  add_executable(${study} ${study}.cpp)
  target_link_libraries(${study} PRIVATE calsweep_coverage_worlds)
endforeach()

add_subdirectory(reading)

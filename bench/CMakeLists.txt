find_package(benchmark REQUIRED)

add_executable(kernels_bench kernels_bench.cpp)
target_link_libraries(kernels_bench PRIVATE calsweep_engine benchmark::benchmark_main)

add_executable(coverage_study coverage_study.cpp)
target_link_libraries(coverage_study PRIVATE calsweep_coverage_worlds)

add_subdirectory(reading)

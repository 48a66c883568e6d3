add_executable(reading_bench reading_bench.cpp)
target_link_libraries(reading_bench PRIVATE calsweep_apps benchmark::benchmark)

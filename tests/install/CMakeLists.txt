# A project outside calsweep's build. scripts/check-install.sh builds it against each installation.
cmake_minimum_required(VERSION 3.22)
project(uses_calsweep LANGUAGES CXX)

find_package(calsweep 0.1 REQUIRED)

add_executable(uses_calsweep main.cpp)
target_link_libraries(uses_calsweep PRIVATE calsweep::calsweep)

find_package(nlohmann_json REQUIRED)

calsweep_test(released_test
  SOURCES released_test.cpp
  LIBRARIES calsweep_results nlohmann_json::nlohmann_json)
add_dependencies(released_test calsweep)

add_test(NAME Released.LaterVersionsServeAProjectThatAsksForTheFirst
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION}
    -DVERSION_FILE=${PROJECT_BINARY_DIR}/calsweep-config-version.cmake
    -P ${CMAKE_CURRENT_SOURCE_DIR}/later_versions.cmake)

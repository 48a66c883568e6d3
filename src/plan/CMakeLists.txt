find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)

add_library(calsweep_plan STATIC
  lock.cpp meaning.cpp plan_file.cpp settings.cpp)
target_link_libraries(calsweep_plan
  PUBLIC calsweep_core nlohmann_json::nlohmann_json
  PRIVATE calsweep_runtime OpenSSL::Crypto tomlplusplus::tomlplusplus)

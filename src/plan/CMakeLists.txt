find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)

add_library(calsweep_plan STATIC
  meaning.cpp
  plan_file.cpp
  settings.cpp
)
target_link_libraries(calsweep_plan
  PUBLIC calsweep_base nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto tomlplusplus::tomlplusplus)

add_library(calsweep_lock STATIC lock.cpp)
target_link_libraries(calsweep_lock PUBLIC calsweep_plan PRIVATE calsweep_engine)

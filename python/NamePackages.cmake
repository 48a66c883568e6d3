# Read before anything else when pip builds calsweep. CMake stops at the first package that it lacks
# and calls it by another name, so this names them all.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../scripts/packages.txt lines REGEX "^(build|no-cuda) ")
string(REGEX MATCHALL "[^; ]+" packages "${lines};python3-dev")
list(FILTER packages EXCLUDE REGEX "^(build|no-cuda|lib(gtest|gmock|rapidcheck|benchmark)-dev)$")
list(JOIN packages " " packages)
message(NOTICE "calsweep needs these Debian packages, or those of its environment.yml: ${packages}")

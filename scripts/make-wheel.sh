#!/usr/bin/env bash
# Usage: [CMAKE_FLAGS=...] [JOBS=N] make-wheel.sh
# Leaves one wheel in dist/, for the python3 on the PATH. It carries every library that it needs but
# the C and C++ runtimes and the GPU driver.
set -euo pipefail
cd "$(dirname "$0")/.."

# At the depth of the other build folders, so that ccache finds their objects.
build=$PWD/build-wheel
tools=$build/tools
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet auditwheel patchelf "nanobind>=3.1,<4" "scikit-build-core>=1.2"
# pip would take the compiler that built Python, under whose name ccache finds nothing.
export PATH=$tools/bin:$PATH CXX=${CXX:-c++}

flags=${CMAKE_FLAGS:-}
[[ ${CALSWEEP_INSTALL:-yes} == no ]] && flags+=" -DCALSWEEP_FETCH_ARROW=OFF"
rm -rf "$build/plain" dist/calsweep-*.whl
# Without isolation the tools stay in one place, and a second build compiles only what has changed.
CMAKE_ARGS=$flags CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(nproc)} \
  pip wheel --verbose --no-deps --no-build-isolation --check-build-dependencies \
  --config-settings build-dir="$build" --wheel-dir "$build/plain" .
auditwheel repair --wheel-dir dist "$build"/plain/calsweep-*.whl
ls -l dist/calsweep-*.whl

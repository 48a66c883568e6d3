#!/usr/bin/env bash
# Usage: [CMAKE_ARGS=...] check-pip.sh
# Installs the last commit from its git URL, with the oldest Python, NumPy and matplotlib that
# pyproject.toml allows, and runs the module's tests there.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
export MPLBACKEND=agg PYTHONDONTWRITEBYTECODE=1

# least NAME: the version after NAME and ">=".
least() { grep -Eom1 "$1\W*>=[0-9.]+" "$source/pyproject.toml" | grep -Eo '[0-9.]+$'; }

python=python3
if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$scratch/oldest" --channel conda-forge \
    "python=$(least requires-python)"
  python=oldest/bin/python
else
  echo "Skipping Python $(least requires-python): there is no micromamba to fetch it." >&2
fi
"$python" -m venv environment
export PATH=$scratch/environment/bin:$PATH

# With these folders and this compiler's name, ccache finds the objects of the other builds.
CXX=${CXX:-c++} TMPDIR=$scratch CCACHE_BASEDIR=$scratch SKBUILD_BUILD_DIR=build-wheel \
  pip install --quiet --no-compile "calsweep[test] @ git+file://localhost$source" \
  "numpy==$(least numpy).*" "matplotlib==$(least matplotlib).*" "pyarrow<21"
python -c 'import numpy, sys; print("Python", sys.version.split()[0], "with NumPy", numpy.__version__)'
python -m pytest --quiet -p no:cacheprovider "$source/python/tests"

#!/usr/bin/env bash
# Installs the wheel of dist/ in a new environment outside the checkout, and uses it there.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
wheels=("$source"/dist/calsweep-*.whl)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
export MPLBACKEND=agg PYTHONDONTWRITEBYTECODE=1

python3 -m venv environment
export PATH=$scratch/environment/bin:$PATH
pytest=(python -m pytest --quiet -p no:cacheprovider)

echo "== With NumPy alone"
pip install --quiet --no-compile "${wheels[0]}"
calsweep --version
if command -v nvcc >/dev/null; then calsweep --version | grep -q ' 80-real 90'; fi
calsweep analyze "$source/data/ten_forecasts.h5" --out ten >/dev/null
python -c 'import calsweep; print(calsweep.load("ten").slices)'

echo "== With pandas, and no pyarrow"
pip install --quiet --no-compile pandas pytest
"${pytest[@]}" "$source/python/tests/test_pandas.py"

echo "== With everything"
pip install --quiet --no-compile "${wheels[0]}[test]"
"${pytest[@]}" "$source/python/tests"

echo "== The README's lines, and the example"
ln -s "$source/data" data
# shellcheck disable=SC2016 # The backticks are Markdown's.
sed -n '/^```python$/,/^```$/{/^```/!p}' "$source/README.md" >readme.py
test -s readme.py
python readme.py
python "$source/python/examples/frame_to_figure.py"
test -s calibration.png

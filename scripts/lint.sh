#!/usr/bin/env bash
# Usage: lint.sh BUILD_FOLDER VENV_FOLDER
# Runs every formatter and linter, and fails at the end if any of them did.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
build=$1
tools=$2/bin
status=0

# check NAME_PATTERN COMMAND...: runs the command on the project's files that match.
check() {
  echo "== ${*:2}"
  find include kernels python src tests bench data scripts .ci -type f -regextype posix-extended \
    -regex ".*/$1" -print0 | xargs -0 -r "${@:2}" || status=1
}

check '.*\.(cpp|hpp|h|cu|cuh)' clang-format --dry-run --Werror
check '(.*\.sh|.*\.sbatch|run)' shellcheck
check '.*\.pyi?' "$tools/ruff" format --check
check '.*\.pyi?' "$tools/ruff" check
"$tools/mypy" bench python/calsweep python/calsweep_command data scripts/check-includes.py || status=1

echo "== includes"
"$tools/python" scripts/check-includes.py || status=1

# clang-tidy spends most of its time in library headers, so it reads each target's sources as one
# file. It cannot parse current CUDA.
echo "== clang-tidy"
cmake -S . -B "$build/lint" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
  -DCALSWEEP_CUDA=OFF -DCALSWEEP_PYTHON=ON -DPython_EXECUTABLE="$(realpath "$tools")/python" \
  >/dev/null || exit
tidy=(clang-tidy --quiet --config-file=.clang-tidy --checks=-bugprone-suspicious-include
  --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics)
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$build/lint/compile_commands.json" |
  xargs -d '\n' -P "$(nproc)" -n 1 "${tidy[@]}" -p "$build/lint" || status=1

# The emulator is plain C++, but needs the toolkit's headers.
if nvcc=$(command -v nvcc); then
  printf '#include "%s"\n' "$PWD"/tests/emulator/*.cpp >"$build/lint/emulator.cpp"
  "${tidy[@]}" "$build/lint/emulator.cpp" -- -std=c++20 \
    -isystem "$(dirname "$(realpath "$nvcc")")/../include" || status=1
fi
exit $status

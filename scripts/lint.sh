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
  find include kernels src tests bench scripts .ci -type f -regextype posix-extended \
    -regex ".*/$1" -print0 | xargs -0 -r -P "$(nproc)" -n "${files_at_once:-1000}" "${@:2}" || status=1
}

check '.*\.(cpp|hpp|h|cu|cuh)' clang-format --dry-run --Werror
check '(.*\.sh|.*\.sbatch|run)' shellcheck
check '.*\.py' "$tools/ruff" format --check
check '.*\.py' "$tools/ruff" check
"$tools/mypy" bench || status=1
# Headers are checked through the files that include them. clang-tidy cannot parse current CUDA.
files_at_once=1 check '.*\.cpp' clang-tidy -p "$build" --quiet \
  --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
exit $status

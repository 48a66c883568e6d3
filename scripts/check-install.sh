#!/usr/bin/env bash
# Usage: check-install.sh BUILD_FOLDER
# Installs a finished build in three ways, each outside the checkout and without root. Each must
# give the build's own tables, and a program written for the first release must build and pass.
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/..")
released=$source/tests/released/0.1.0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$build/calsweep" analyze "$source/data/synthetic_study.h5" --out expected >/dev/null
parquet=$source/tests/input/arrow/small.parquet
if compgen -G "$build/lib/calsweep/*.so" >/dev/null; then
  "$build/calsweep" analyze "$parquet" --out expected-parquet >/dev/null
else
  echo "Skipping Parquet: the build has no Apache Arrow."
fi

# check PREFIX
check() {
  echo "== $1"
  env -i "$1/bin/calsweep" --version
  env -i "$1/bin/calsweep" analyze "$1/share/doc/calsweep/data/synthetic_study.h5" \
    --out found >/dev/null
  for table in expected/*.csv; do cmp "$table" "found/${table##*/}"; done
  if [[ -d expected-parquet ]]; then
    env -i LD_DEBUG=files "$1/bin/calsweep" analyze "$parquet" --out found --force >/dev/null 2>loaded
    grep -q "calling init: $PWD/$1/.*libcalsweep-arrow" loaded
    if grep "calling init: $source/" loaded; then return 1; fi
    for table in expected-parquet/*.csv; do cmp "$table" "found/${table##*/}"; done
  fi
  cmake -S "$released/user" -B user -DCMAKE_PREFIX_PATH="$PWD/$1" >/dev/null
  cmake --build user >/dev/null
  user/user "$released/archive.h5"
  rm -r found user
}

cmake --install "$build" --prefix "$PWD/first" >/dev/null
mv first installed
check installed

cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
dpkg-deb --extract packages/*.deb deb
dpkg-deb --field packages/*.deb Depends | grep -q libhdf5
check deb/usr

mkdir tarball
tar --extract --file packages/*.tar.gz --strip-components 1 --directory tarball
libraries=$(ldd tarball/bin/calsweep)
grep -q "libhdf5.* => $PWD/tarball/" <<<"$libraries"
check tarball

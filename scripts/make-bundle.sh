#!/usr/bin/env bash
# Usage: make-bundle.sh BUILD_FOLDER
# Makes BUILD_FOLDER/bundle, which checks and times everything on a node that has only a driver.
set -euo pipefail
shopt -s nullglob
build=$(realpath "$1")
bundle=$build/bundle
most_megabytes=50
cd "$(dirname "$0")/.."

rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib}
cp "$build"/calsweep "$build"/*_test{,s} "$build"/*_bench "$(command -v xz)" "$bundle/bin"
cp --parents --recursive bench/speed/*.py bench/speed/peers/*.py tests/*/seeds \
  tests/released/*.0 "$bundle"
cp -r data docs "$bundle"
cp scripts/run-bundle.sh "$bundle/run.sh"

# The C library and the driver must be the node's own.
ldd "$bundle"/bin/* | awk '$2 == "=>" { print $3 }' | sort -u |
  grep -Ev '/lib(c|m|mvec|dl|rt|pthread|resolv|cuda)\.so' | xargs cp --target-directory="$bundle/lib"

strip "$bundle"/bin/*
strip --strip-unneeded "$bundle"/lib/*
for program in "$bundle"/bin/*; do
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib" "$program"
done

# Each program holds its own copy of the engine, which a long dictionary stores once.
(cd "$bundle" && tar --create --remove-files bin/calsweep bin/*_test{,s} bin/*_bench |
  xz --lzma2=preset=1,dict=32MiB >programs.tar.xz)

megabytes=$(du --summarize --apparent-size --block-size=MB "$bundle" | grep -Eo '^[0-9]+')
echo "$bundle ($megabytes MB): copy it to the GPU node and start run.sh there."
if ((megabytes >= most_megabytes)); then
  echo "The bundle should be under $most_megabytes MB." >&2
  exit 1
fi

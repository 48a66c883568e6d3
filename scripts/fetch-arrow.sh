#!/usr/bin/env bash
# Usage: fetch-arrow.sh FOLDER
# Takes Apache Arrow's C++ libraries and headers from its official Python package, since Debian has
# none. FOLDER becomes a Python environment, with the libraries in carried/. They need no Python.
set -euo pipefail
version=27.0.0
folder=$(realpath --canonicalize-missing "$1")
[[ -e $folder/carried/arrow-$version-LICENSE.txt ]] && exit 0

echo "Fetching Apache Arrow $version with pip into $folder"
unset PYTHONPATH # pip sets it while it builds a wheel, to hide itself.
python3 -m venv "$folder"
# Only its C++ is used, so it need not suit this Python.
packages=$folder/packages
"$folder/bin/pip" install --quiet --no-deps --no-compile --upgrade --target "$packages" \
  --only-binary :all: --python-version 3.12 --ignore-requires-python "pyarrow==$version"

rm -rf "$folder"/{carried,partial}
mkdir "$folder/partial"
cd "$folder/partial"
ln --symbolic --force --no-dereference --relative "$packages/pyarrow/include" ../headers
for notice in LICENSE NOTICE; do
  cp "$packages/pyarrow-$version.dist-info/licenses/$notice.txt" "arrow-$version-$notice.txt"
done

# Under names of their own, they cannot stand in for those of a pyarrow in the same process.
abi=${version%%.*}00
for library in arrow parquet; do
  name=libcalsweep-apache-$library.so.$abi
  cp "$packages/pyarrow/lib$library.so.$abi" "$name"
  patchelf --set-soname "$name" "$name"
  patchelf --replace-needed "libarrow.so.$abi" "libcalsweep-apache-arrow.so.$abi" "$name"
done
mv "$folder/partial" "$folder/carried"

# Everything that `make demo`, `make mpi` and `make test` need, without root. See docs/building.md.
name: calsweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - make
  - ninja
  - pkg-config
  # The program
  - blosc
  - cccl
  - cli11
  - fmt
  - hdf5
  - howardhinnant_date
  - isa-l
  - libboost-devel
  - libdeflate
  - libhwy
  - liblzf
  - libparquet
  - nlohmann_json
  - openssl
  - simdjson
  - tomlplusplus
  - xxhash
  - zlib
  - zstd
  # calsweep-mpi
  - openmpi
  # The tests
  - benchmark
  - gmock
  - gtest
  - pandas
  - polars
  - pyarrow-core
  - python >=3.10
  - rapidcheck
variables:
  CALSWEEP_INSTALL: "no" # make then installs nothing.

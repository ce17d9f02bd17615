# What ./lab installs from conda-forge when the machine lacks the libraries.
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - gxx >=12,<16
  - cmake >=3.25,<5
  - ninja
  - libtorch >=2.4,<2.9 cpu*
  - libboost-devel >=1.82,<2
  - cereal >=1.3.2,<2
  - tomlplusplus >=3.3,<4
  - fmt >=9,<13
  - hdf5 >=1.14,<3
  - coin-or-clp >=1.17.6,<2
  - eigen >=3.4,<6
  - libhwy >=1.0.3,<2
  - libsodium >=1.0.18,<2
  - nlohmann_json >=3.11,<4
  - libarrow >=23,<26 *cpu
  - libparquet >=23,<26 *cpu
  - minizip >=4,<5
  - zlib
  - icu
  - quickjs >=2025.4
  - nodejs >=18
  - gtest >=1.12,<2

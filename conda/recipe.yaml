# The program, the library and the Python package: rattler-build build --recipe conda
package:
  name: leaklab
  version: "0.1.0"

source:
  path: ..

build:
  script:
    # With neither LibTorch nor the library of fmt, it leaves the choice of PyTorch to the user.
    - export CXXFLAGS="$CXXFLAGS -DFMT_HEADER_ONLY"
    - cmake -B build/conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DCMAKE_PREFIX_PATH=$PREFIX -DPython_EXECUTABLE=$PYTHON -DLEAKLAB_PYTHON_PACKAGE=ON
      -DLEAKLAB_BUNDLE_LIBRARIES=OFF -DLEAKLAB_TESTS=OFF -DLEAKLAB_TORCH=OFF
    - cmake --build build/conda --parallel $CPU_COUNT
    - cmake --install build/conda

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25,<5
    - ninja
    - nodejs >=18
  host:
    - python
    - nanobind >=2.9,<3
    - libboost-devel >=1.82,<2
    - cereal >=1.3.2,<2
    - tomlplusplus >=3.3,<4
    - fmt >=9,<13
    - hdf5 >=1.14,<2
    - coin-or-clp >=1.17.6,<2
    - coin-or-utils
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
  run:
    - python
    - cloudpickle >=3
    - numpy >=1.24
    - pandas >=2.1
    - pyarrow >=15
  ignore_run_exports:
    by_name: [fmt]

tests:
  - script:
      - leaklab run $PREFIX/share/leaklab/experiments/quickstart.toml --out results.h5
      - leaklab report results.h5 --figures figures
      - python -c "import leaklab; print(leaklab.run('$PREFIX/share/leaklab/experiments/quickstart.toml'))"
  - script: python -c "import torch, h5py, leaklab"
    requirements:
      run: [h5py, pytorch * cpu*]

about:
  summary: How much does a data release leak, and what is it still good for?
  license: Apache-2.0
  license_file: LICENSE

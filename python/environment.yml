# What `./lab python` adds to the environment of the build. The solver then gives PyTorch, h5py and
# PyArrow the very libraries that leaklab links.
channels:
  - conda-forge
dependencies:
  - python >=3.12,<3.15
  - nanobind >=2.9,<3
  - cloudpickle
  - numpy
  - pandas
  - pyarrow
  # For wheels, the examples, the tests and the type checker.
  - h5py
  - ipykernel
  - mypy
  - nbclient
  - pandas-stubs
  - patchelf
  - polars
  - pytest
  - pytorch * cpu*
  - scikit-build-core
  - scikit-learn

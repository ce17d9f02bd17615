"""The command line, as `python -m leaklab` and as a wheel's `leaklab`."""

import os
import sys

from leaklab import _native


def main() -> None:
    os.environ.setdefault("LEAKLAB_PYTHON", sys.executable)
    program = os.path.join(_native.prefix(), "bin", "leaklab")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()

"""Where a plugin's random draws come from."""

import contextlib
import random
import secrets
import sys
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from leaklab import _native


class _SecureBits:
    """All that a Generator asks of a BitGenerator."""

    def __init__(self) -> None:
        self.capsule = _native.secure_bits()
        self.lock = threading.RLock()


def generator_for(context: _native.Context) -> np.random.Generator:
    if context.secure():
        return np.random.Generator(_SecureBits())  # type: ignore[arg-type]
    return np.random.default_rng([context.bits(), context.bits()])


@contextlib.contextmanager
def seeded_globals(context: _native.Context) -> Iterator[None]:
    """Seeds the global generators of Python, NumPy and PyTorch, and puts them back afterwards."""
    seed = secrets.randbits(128) if context.secure() else context.bits()
    torch: Any = getattr(sys.modules.get("torch"), "default_generator", None)
    before = random.getstate(), np.random.get_state(legacy=False), torch and torch.get_state()
    random.seed(seed)
    np.random.seed([seed >> shift & 0xFFFFFFFF for shift in range(0, 128, 32)])
    if torch:
        torch.manual_seed(seed % 2**64)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
        if torch:
            torch.set_state(before[2])

"""Keeping standard output for what docmux itself says."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def diverted_stdout() -> Iterator[int]:
    """Send whatever is printed, even by native code, to standard error. Yields the real descriptor."""
    sys.stdout.flush()
    real = os.dup(1)
    os.dup2(2, 1)
    try:
        yield real
    finally:
        sys.stdout.flush()
        os.dup2(real, 1)
        os.close(real)

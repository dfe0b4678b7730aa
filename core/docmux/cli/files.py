"""Editing a file that the user owns."""

import os
import shutil
from pathlib import Path


def replace_file(file: Path, data: bytes) -> None:
    """Replace the file's bytes, whole or not at all. It keeps its permissions, and if it is a link, it stays one."""
    real = Path(os.path.realpath(file))
    temporary = real.with_name(f".{real.name}.{os.getpid()}")
    try:
        with temporary.open("xb") as written:
            if real.exists():
                shutil.copymode(real, temporary)
            written.write(data)
        temporary.replace(real)
    except OSError:
        temporary.unlink(missing_ok=True)
        raise

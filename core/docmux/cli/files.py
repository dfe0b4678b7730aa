"""Editing a file that the user owns."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from docmux.errors import DocmuxError


def edit_file(file: Path, edit: Callable[[bytes], bytes]) -> None:
    """Change or create a file, whole or not at all. It keeps its permissions, and if it is a link, it stays one."""
    real = Path(os.path.realpath(file))
    temporary = real.with_name(f".{real.name}.{os.getpid()}")
    try:
        data = edit(real.read_bytes() if real.exists() else b"")
        with temporary.open("xb") as written:
            if real.exists():
                shutil.copymode(real, temporary)
            written.write(data)
        temporary.replace(real)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise DocmuxError(f"cannot write {file}: {error.strerror}") from None

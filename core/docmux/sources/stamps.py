"""Stamps: cheap texts that change whenever a file does."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)
    """Each document's path, and a cheap text that changes whenever the document does."""
    problems: list[str] = field(default_factory=list)


def stamp_from(status: os.stat_result) -> str:
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    # A file changed within the file system's current clock tick can change again and keep its times.
    # The tick is taken to be 10 ms, or 2 s where times are round, as on FAT.
    tick = 10**7 if changed % 10**7 else 2 * 10**9
    now = time.time_ns()
    return f"{stamp}:{now}" if abs(now - changed) < tick else stamp


def is_intact(seal: Mapping[str, str]) -> bool:
    """Whether each file, by its absolute path, still has that stamp."""
    return all(stamp_of(place) == stamp for place, stamp in seal.items())


def size_in(stamp: str) -> int:
    """The size of the file that a stamp is of."""
    return int(stamp.partition(":")[0])


def stamp_of(place: str) -> str:
    """The stamp of an absolute path; empty while nothing is there."""
    try:
        return stamp_from(os.stat(place))
    except (OSError, ValueError):
        return ""

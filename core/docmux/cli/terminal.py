"""Printing users' text so that a terminal shows it and does not obey it."""

import io
import logging
import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    """`text` with its control characters written as escapes."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def prepare_stdout() -> None:
    """A pipe gets UTF-8 whatever the locale. A terminal gets escapes for what its encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def say(text: str, end: str = "\n") -> None:
    """Print `text`: harmless for a terminal, and exact for a pipe."""
    print(harmless(text) if sys.stdout.isatty() else text, end=end, flush=True)


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return harmless(super().format(record))

"""Printing users' text so that a terminal shows it and does not obey it."""

import logging
import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str, end: str = "\n") -> None:
    """Write UTF-8 whatever the locale. A pipe gets the exact text."""
    shown = harmless(text) if sys.stdout.isatty() else text
    sys.stdout.buffer.write((shown + end).encode(errors="replace"))
    sys.stdout.buffer.flush()


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return harmless(super().format(record))

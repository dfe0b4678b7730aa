"""Ruby text: the readings that Japanese and Chinese print above a word, and HTML writes in the middle of it."""

import re

TAG = re.compile(r"</?(?:ruby|r[btp]|rtc)(?:\s[^<>]*+)?>", re.I)

_RUBY = re.compile(r"<ruby(?:\s[^<>]*+)?>((?>(?:[^<]++|<(?!/?ruby))*))</ruby\s*+>", re.I)
# The end tags are optional.
_NOTE = re.compile(r"<(rtc?|rp)(?:\s[^<>]*+)?>((?>(?:[^<]++|<(?!/?r[btp]))*))", re.I)
_WRAP = re.compile(r"[\n\x1f]\s*+")


def without_readings(markup: str) -> tuple[str, list[str]]:
    """The markup with its words whole, and the reading of each."""
    readings = []

    def base(ruby: re.Match[str]) -> str:
        inner = _WRAP.sub("", ruby[1])
        readings.append("".join(text.strip() for tag, text in _NOTE.findall(inner) if tag.lower() != "rp"))
        return TAG.sub("", _NOTE.sub("", inner)).strip()

    return _RUBY.sub(base, markup), list(filter(None, readings))


def readings_last(markup: str) -> str:
    """The markup with its readings moved to the end, so that a search finds both a word and its reading."""
    text, readings = without_readings(markup)
    return f"{text} ({' '.join(readings)})" if readings else text

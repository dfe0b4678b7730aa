"""`SUMMARY.md`, read as mdBook reads it: as Markdown, not line by line."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import pyromark

from docmux import DocmuxError

MAX_LEVEL = 50


@dataclass(frozen=True)
class SummaryItem:
    title: str
    path: str | None = None
    """None for a draft, a part or a separator."""
    level: int = 0
    kind: Literal["chapter", "part", "separator"] = "chapter"


def parse_summary(text: str) -> list[SummaryItem]:
    items: list[SummaryItem] = []
    events: Iterator[Any] = iter(pyromark.events(text))
    depth = 0
    titled = linked = False
    for event in events:
        match event:
            case {"Start": {"Heading": {"level": "H1"}}} if not depth:
                title = _text_until(events, {"End": {"Heading": "H1"}})
                # The first is the summary's own title.
                if titled or items:
                    items.append(SummaryItem(title, kind="part"))
                titled = True
            case {"Start": {"List": _}}:
                depth += 1
                if depth > MAX_LEVEL:
                    raise DocmuxError(f"SUMMARY.md is nested over {MAX_LEVEL} levels deep; flatten it")
            case {"End": {"List": _}}:
                depth -= 1
            case {"Start": "Item"}:
                linked = False
            case {"Start": {"Link": {"dest_url": target}}} if not (depth and linked):
                path = posixpath.normpath(target.replace("%20", " ")) if target else None
                items.append(SummaryItem(_text_until(events, {"End": "Link"}), path, max(depth - 1, 0)))
                linked = True
            case "Rule":
                items.append(SummaryItem("---", kind="separator"))
    return items


def _text_until(events: Iterator[Any], end: object) -> str:
    pieces = []
    for event in events:
        if event == end:
            break
        match event:
            case {"Text": text} | {"Code": text}:
                pieces.append(text)
            case "SoftBreak":
                pieces.append(" ")
    return "".join(pieces)

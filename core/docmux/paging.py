"""Cutting long text into replies that clients accept."""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeVar

from docmux.errors import DocmuxError

REPLY_BYTES = 8_000
MAX_REPLY_BYTES = 32_000

T = TypeVar("T")


def to_json(value: object) -> str:
    """JSON in the fewest tokens."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def clip(text: str, size: int) -> str:
    """`text` within `size` bytes, ending in `...` if it was cut."""
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= size else data[: size - 3].decode(errors="ignore") + "..."


def fit(render: Callable[[int], str], count: int, budget: int = REPLY_BYTES) -> int:
    """How many of `count` items `render` can show in `budget` bytes. At least one, so paging ends."""
    if count <= budget and len(render(count).encode()) <= budget:
        return count
    sizes = range(1, min(count, budget + 1))
    return max(bisect_right(sizes, budget, key=lambda size: len(render(size).encode())), min(count, 1))


def next_line(offset: int | None) -> str:
    """What follows a page of text: nothing, or a line that says how to go on."""
    return "" if offset is None else f"\n[next: offset={offset}]"


def check_offset(offset: int, total: int) -> None:
    if offset > total:
        raise DocmuxError(f"offset {offset} is past the end ({total}); start again from offset 0")


def page(
    text: str,
    offset: int,
    render: Callable[[str, int | None], str] = lambda part, more: part + next_line(more),
    *,
    length: int | None = None,
    budget: int = REPLY_BYTES,
    breaks: Sequence[int] = (),
) -> str:
    """The reply that shows `text` from `offset`; `render` gets the page and the next offset, if any.

    A page ends at one of `breaks` (ascending offsets), or else after a line, unless that would
    leave it less than half full.
    """
    check_offset(offset, len(text))

    def reply(size: int) -> str:
        end = offset + size
        return render(text[offset:end], end if end < len(text) else None)

    end = offset + fit(reply, min(len(text) - offset, length or len(text)), budget)
    if end < len(text):
        position = bisect_right(breaks, end)
        last_break = breaks[position - 1] if position else 0
        last_line_end = text.rfind("\n", offset, end) + 1
        halfway = (offset + end) / 2
        end = next(stop for stop in (last_break, last_line_end, end) if stop > halfway)
    return reply(end - offset)


def page_items(
    items: Sequence[T],
    offset: int,
    render: Callable[[Sequence[T], int | None], str],
    budget: int = REPLY_BYTES,
) -> str:
    """Like `page`, for a list: `offset` counts items, and a page holds whole ones."""
    check_offset(offset, len(items))

    def reply(count: int) -> str:
        end = offset + count
        return render(items[offset:end], end if end < len(items) else None)

    return reply(fit(reply, len(items) - offset, budget))

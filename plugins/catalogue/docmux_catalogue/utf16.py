"""Paging in UTF-16 code units, as JavaScript clients count."""

from docmux import DocmuxError


def cut(text: str, offset: int, length: int) -> dict[str, object]:
    data = text.encode("utf-16-le")
    total = len(data) // 2

    def inside_pair(position: int) -> bool:
        return position < total and 0xDC <= data[2 * position + 1] <= 0xDF

    if offset > total:
        raise DocmuxError(f"offset {offset} is past the end ({total}); start again from offset 0")
    if inside_pair(offset):
        raise DocmuxError(f"offset {offset} is inside a surrogate pair; use {offset - 1}")
    end = min(offset + length, total)
    if inside_pair(end):
        end += 1 if end - 1 == offset else -1
    return {
        "totalCharacters": total,
        "offset": offset,
        "nextOffset": end if end < total else None,
        "text": data[2 * offset : 2 * end].decode("utf-16-le"),
    }

"""The selector language: `[namespace::]step[/step...][?head=N|?tail=N]`, several with commas."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from docmux import DocmuxError

KINDS = {
    **{
        name: f"h{level}" for level in range(1, 7) for name in (f"h{level}", f"H{level}", f"heading:h{level}")
    },
    **dict.fromkeys(["para", "paragraph", "block:paragraph"], "para"),
    **dict.fromkeys(["quote", "blockquote", "block:blockquote"], "quote"),
    **{name: kind for kind in ("code", "list", "table") for name in (kind, f"block:{kind}")},
    **dict.fromkeys(["*", "root"], "*"),
}

_NAME = "|".join(map(re.escape, sorted(KINDS, key=len, reverse=True)))
_RANGE = r"[0-9]{1,18}(?:-[0-9]{1,18})?"
_INDICES = rf"{_RANGE}(?:\s*,\s*{_RANGE})*"
_STEP = re.compile(rf"({_NAME})(?:\.({_INDICES})|\[\s*({_INDICES})\s*\])?")
_CUT = re.compile(r"(head|tail)=(0*[1-9][0-9]{0,17})")
_START = re.compile(rf"(?:(?:[^\s,]+::)?(?:{_NAME})[.\[/?]|(?:heading|block):\w|[hH][0-9]+(?:[.\[,]|$))")
_PIECE = re.compile(r"(?:\[[^\[\]]*\]|[^,])*")
_DIGIT = re.compile(r",\s*[0-9]")


@dataclass(frozen=True)
class Step:
    kind: str
    ranges: tuple[slice, ...]


@dataclass(frozen=True)
class Selector:
    namespace: str | None
    steps: tuple[Step, ...]
    cut: tuple[str, int] | None


def namespace_of(name: str) -> str:
    return unicodedata.normalize("NFC", name.lower())


def split(text: str, namespaces: Collection[str]) -> Iterator[tuple[str | None, str]]:
    """Each selector of a list, as its namespace, if it has one, and the rest."""
    position = 0
    while position <= len(text):
        namespace, start = _known_namespace(text, position, namespaces)
        end = _piece_end(text, start)
        while _DIGIT.match(text, end) and _known_namespace(text, end + 1, namespaces)[0] is None:
            end = _piece_end(text, end + 1)
        rest = text[start:end].strip()
        if namespace is None and "::" in rest:
            namespace, _, rest = rest.rpartition("::")
        if rest or namespace is not None:
            yield namespace, rest
        position = end + 1


def _piece_end(text: str, start: int) -> int:
    return next(_PIECE.finditer(text, start)).end()


def _known_namespace(text: str, start: int, namespaces: Collection[str]) -> tuple[str | None, int]:
    """The namespace at `start`, if any, and where the rest begins.

    A file's name may hold anything, commas and colons too, so names are recognised and not parsed.
    """
    for found in reversed(list(re.finditer("(?=::)", text[start : start + 300]))):
        name = namespace_of(text[start : start + found.start()])
        for form in (name, name.lstrip()):
            if form in namespaces:
                return form, start + found.start() + 2
    return None, start


def parse(namespace: str | None, text: str) -> Selector:
    path, asked, option = text.partition("?")
    cut = _CUT.fullmatch(option)
    if asked and not cut:
        raise DocmuxError("syntax error: after '?' write head=N or tail=N, with N from 1")
    return Selector(namespace, tuple(map(_step, path.split("/"))), (cut[1], int(cut[2])) if cut else None)


def _step(text: str) -> Step:
    found = _STEP.fullmatch(text.strip())
    if not found:
        raise DocmuxError(
            f"syntax error at {text[:60]!r}: a step is h1 to h6, para, code, list, table, quote or *, "
            "then perhaps .2, .0-2 or .0,2"
        )
    indices = found[2] or found[3]
    bounds = [[int(number) for number in each.split("-")] for each in indices.split(",")] if indices else []
    if any(each[0] > each[-1] for each in bounds):
        raise DocmuxError(
            f"syntax error at {text[:60]!r}: a range runs backwards; put the lower number first"
        )
    return Step(KINDS[found[1]], tuple(slice(each[0], each[-1] + 1) for each in bounds) or (slice(None),))


def is_selector(text: str, namespaces: Collection[str]) -> bool:
    """Whether `text` parses, or starts as if it were meant to. Anything else is a search."""
    if _known_namespace(text, 0, namespaces)[0] is not None or _START.match(text.strip()):
        return True
    try:
        return bool([parse(*each) for each in split(text, namespaces)])
    except DocmuxError:
        return False

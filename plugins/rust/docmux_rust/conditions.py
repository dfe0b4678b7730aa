"""The predicates of `#[cfg(...)]`: whether they hold, and how to say them."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

_NEVER = frozenset(
    {"test", "doctest", "doc", "docsrs", "doc_cfg", "loom", "miri", "fuzzing", "kani", "false"}
)
"""What is not set when a crate is built as a dependency."""
_CALL = re.compile(r"(all|any|not)\s*\((.*)\)", re.S)
_TOKEN = re.compile(r'r#"(?s:.*?)"#|"(?>(?:[^"\\]++|\\(?s:.))*)"|[()\[\]{},]')
_FEATURE = re.compile(r'feature="([^"]*)"')
_SYSTEMS = {"unix": "Unix", "windows": "Windows"}


def split(text: str) -> list[str]:
    """The pieces between the commas that are in no bracket or string."""
    pieces, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "," and not depth:
            pieces.append(text[start : token.start()])
            start = token.end()
    return [piece for each in (*pieces, text[start:]) if (piece := each.strip())]


def conjuncts(predicate: str) -> list[str] | None:
    """All that must hold for it, in one spelling. None if it never does."""
    simple = _simplified(re.sub(r"(?m)(?:^|\s)//.*|\s+", "", predicate))
    if isinstance(simple, bool):
        return [] if simple else None
    return list(_flattened(simple))


def holds(predicate: str, is_set: Callable[[str], bool | None]) -> bool | None:
    """Whether it holds, given which options such as `unix` or `feature="rt"` are set. None if that cannot be told."""
    operator, operands = _parts(predicate)
    if not operator:
        return is_set(predicate)
    values = [holds(each, is_set) for each in operands]
    if operator == "not":
        return None if values[0] is None else not values[0]
    decisive = operator == "any"  # One true operand decides `any`, and one false one decides `all`.
    if decisive in values:
        return decisive
    return None if None in values else not decisive


def holds_here(predicate: str) -> bool | None:
    """Whether it holds on the system that docmux runs on. None if the system alone does not tell."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform.rstrip("0123456789"))

    def is_set(option: str) -> bool | None:
        key, _, value = option.replace('"', "").partition("=")
        if (family := value if key == "target_family" else key) in _SYSTEMS:
            return (family == "windows") == (system == "windows")
        if key == "target_os":
            return value == system
        if (key, value) == ("target_vendor", "apple"):
            return system == "macos"
        return False if key != "feature" and value.startswith("wasm") else None

    return holds(predicate, is_set)


def is_for_other_systems(target: str) -> bool:
    """Whether a manifest's `[target.X]` plainly does not apply to the system that docmux runs on."""
    parts = conjuncts(target.removeprefix("cfg(").removesuffix(")"))
    return parts is None or False in map(holds_here, parts)


def features_in(predicate: str) -> list[str]:
    return _FEATURE.findall(predicate)


def worth_saying(predicates: Iterable[str]) -> list[str]:
    """All but those that another implies, and those that only rule out some unusual target."""
    given = dict.fromkeys(predicates)

    def is_noise(predicate: str) -> bool:
        operator, operands = _parts(predicate)
        if operator == "any":
            return any(all(part in given or is_noise(part) for part in _flattened(each)) for each in operands)
        if holds_here(predicate) is False:
            return False
        return operator == "not" and not features_in(predicate) and operands[0] not in _SYSTEMS

    return [each for each in given if not is_noise(each)]


def worded(predicate: str, is_inner: bool = False) -> str:
    """In English. One that `is_inner` to a longer condition gets parentheses where it needs them."""
    operator, operands = _parts(predicate)
    if operator == "not":
        return f"not {worded(operands[0], True)}"
    if operator:
        joined = (" or " if operator == "any" else " and ").join(worded(each, True) for each in operands)
        return f"({joined})" if is_inner else joined
    key, _, value = predicate.replace('"', "").partition("=")
    return f"feature `{value}`" if key == "feature" else _SYSTEMS.get(key) or f"`cfg({predicate})`"


def _parts(predicate: str) -> tuple[str, list[str]]:
    call = _CALL.fullmatch(predicate)
    return (call[1], split(call[2])) if call else ("", [])


def _flattened(predicate: str) -> Iterator[str]:
    operator, operands = _parts(predicate)
    if operator == "all":
        for each in operands:
            yield from _flattened(each)
    else:
        yield predicate


@lru_cache(4096)
def _simplified(predicate: str) -> str | bool:
    """A predicate without the options in `_NEVER`, or its value if that leaves no doubt."""
    operator, operands = _parts(predicate)
    if not operator:
        if predicate in _NEVER:
            return False
        return True if predicate in ("true", "") else predicate
    values = [_simplified(each) for each in operands]
    unknown = [each for each in values if isinstance(each, str)]
    if operator == "not":
        return f"not({unknown[0]})" if unknown else not any(values)
    decisive = operator == "any"
    if decisive in values:
        return decisive
    if not unknown:
        return not decisive
    return unknown[0] if len(unknown) == 1 else f"{operator}({','.join(unknown)})"

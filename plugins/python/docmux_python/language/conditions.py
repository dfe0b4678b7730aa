"""Tests of `sys.version_info` and `sys.platform`, and the choice among the bindings that they guard."""

import ast
import operator
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from docmux import Symbol

MAX_OVERLOADS = 500
"""The parameters of any more are shown only in their signatures."""
IS_CONDITION = re.compile(r"\bsys\.(?:version_info|platform)\b")
SHADOWED = "'"
"""Ends the key of a binding that a class of the same name replaces, and derives from."""

_SUBSTANCE = {"variable": 0, "import": 1, "function": 2, "class": 2}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def bind(names: dict[str, Symbol], new: Symbol) -> None:
    """Add a binding. From the first that has a condition on, a name's are kept apart until `settle`."""
    if not new.name.isidentifier():  # The grammar makes up what broken code lacks.
        return
    old = names.setdefault(new.name, new)
    if old is new:
        return
    if "when" in new.details or "when" in old.details or "apart" in old.details:
        old.details["apart"] = old.details.get("apart", 0) + 1
        names[f"{new.name} {old.details['apart']}"] = new
    else:
        _replace(names, old, new)


def _replace(names: dict[str, Symbol], old: Symbol, new: Symbol) -> None:
    """Keep the binding that tells most. Of equals that is the first: later ones are fallbacks, or wrap it."""
    if "overload" in old.details and new.kind == old.kind:
        names[new.name] = _with_overload(old, new)
        return
    is_heir = any(base.partition("[")[0].partition(".")[0] == new.name for base in new.bases)
    if is_heir:
        names[new.name + SHADOWED] = old
    # A class body's method replaces what `__init__` assigns, and a definition replaces a stand-in for checkers.
    is_better = _substance(new) > _substance(old) or (
        "stand_in" in old.details and "stand_in" not in new.details and _substance(new) == _substance(old)
    )
    is_better = is_better or ("stand_in" in old.details and new.details.get("alias", "") in names)
    kept = names[new.name] = new if is_heir or is_better else old
    is_choice = all(each.details.keys().isdisjoint(("fallback", "stand_in")) for each in (old, new))
    if is_choice and new.details.get("alias", old.details.get("alias")) != old.details.get("alias"):
        kept.details.pop("alias", None)  # Which of the two it is, only running it can tell.
    if not kept.text:
        kept.text = old.text or new.text
    if kept.kind == "variable" and not kept.type:
        kept.type = old.type or new.type
    if old.condition != new.condition:
        kept.condition = ""


def _substance(symbol: Symbol) -> int:
    return 2 if "property" in symbol.details else _SUBSTANCE[symbol.kind]


def _with_overload(old: Symbol, new: Symbol) -> Symbol:
    if "overload" not in new.details:
        # The one that runs goes first: it has the real defaults.
        new.signatures += old.signatures
        new.text, new.type = new.text or old.text, new.type or old.type
        texts = {each.name: each.text for each in old.parameters}
        for each in new.parameters:
            each.text = each.text or texts.get(each.name, "")
        return new
    old.signatures += new.signatures
    old.last_line, old.text = new.last_line, old.text or new.text
    old.deprecated = new.deprecated and old.deprecated
    if new.type != old.type:
        old.details["results_differ"] = True
    if len(old.signatures) > MAX_OVERLOADS:
        return old
    others = {each.name: each for each in new.parameters}
    for each in old.parameters:
        other = others.pop(each.name, None)
        each.required = each.required and bool(other and other.required)
    for each in others.values():
        each.required = False
    old.parameters += others.values()
    return old


def settle(module: Symbol, version: tuple[int, ...], platform: str) -> None:
    """Leave each name of a file that has just been parsed one binding. Without a version, any may be the one."""

    def may_hold(tests: Iterable[str], platform: str) -> bool:
        return all(_holds(each, version, platform) is not False for each in tests)

    for key in ("stars", "all"):
        if key in module.details:
            on = platform if key == "stars" else ""
            module.details[key] = [each for each in module.details[key] if may_hold(each[1], on)]
    pending = [module]
    for owner in pending:
        bindings: dict[str, list[Symbol]] = {}
        for key, each in owner.members.items():
            if may_hold(each.details.get("when", ()), ""):
                bindings.setdefault(key.partition(" ")[0], []).append(each)
        owner.members = {}
        for key, choices in bindings.items():
            here = [each for each in choices if may_hold(each.details.get("when", ()), platform)]
            for each in here or choices:
                _note(each, version, is_alone=len(choices) == 1 or not here)
                old = owner.members.setdefault(key, each)
                if old is not each:
                    _replace(owner.members, old, each)
        pending += [each for each in owner.members.values() if each.members]


def _note(symbol: Symbol, version: tuple[int, ...], is_alone: bool) -> None:
    """Say what the only binding of a name exists under."""
    if is_alone:
        tests = [each for each in symbol.details.get("when", ()) if not _holds(each, version, "")]
        symbol.condition = " and ".join(f"`{each}`" for each in tests)


@lru_cache(maxsize=1024)
def _holds(test: str, version: tuple[int, ...], platform: str) -> bool | None:
    """None if that cannot be told."""

    def truth(node: ast.expr) -> bool | None:
        match node:
            case ast.BoolOp(op, values):
                results, decisive = list(map(truth, values)), isinstance(op, ast.Or)
                return decisive if decisive in results else None if None in results else not decisive
            case ast.UnaryOp(ast.Not(), operand):
                return None if (result := truth(operand)) is None else not result
            case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
                known = {
                    "sys.version_info": version,
                    "sys.version_info[:2]": version[:2],
                    "sys.platform": platform,
                }
                if value := known.get(ast.unparse(left)):
                    return _COMPARISONS[type(op)](value, ast.literal_eval(right))
        return None

    try:
        return truth(ast.parse(test, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None

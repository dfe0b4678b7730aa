"""One symbol for a name that a file binds several times: as overloads, as fallbacks, or for several versions."""

from collections.abc import Iterable

from docmux import Symbol
from docmux_python.language.parsing.conditions import holds

MAX_OVERLOADS = 500
"""The parameters of any more are shown only in their signatures."""
SHADOWED = "'"
"""Ends the key of a binding that a class of the same name replaces, and derives from."""

_RANKS = {"variable": 0, "import": 1, "function": 2, "class": 2}
"""How much each kind of binding tells."""


def bind(names: dict[str, Symbol], new: Symbol) -> None:
    """Add a binding. Once one of a name's has a condition, all are kept, as `name 1` and on, for `choose_bindings`."""
    if not new.name.isidentifier():  # The grammar makes up what broken code lacks.
        return
    old = names.setdefault(new.name, new)
    if old is new:
        return
    if "when" in new.details or "when" in old.details or "apart" in old.details:
        old.details["apart"] = old.details.get("apart", 0) + 1
        names[f"{new.name} {old.details['apart']}"] = new
    else:
        _keep_better(names, old, new)


def _keep_better(names: dict[str, Symbol], old: Symbol, new: Symbol) -> None:
    """Keep the binding that tells most. Of equals that is the first: later ones are fallbacks, or wrap it."""
    if "overload" in old.details and new.kind == old.kind:
        names[new.name] = _with_overload(old, new)
        return
    is_heir = any(base.partition("[")[0].partition(".")[0] == new.name for base in new.bases)
    if is_heir:
        names[new.name + SHADOWED] = old
    kept = names[new.name] = new if is_heir or _is_better(new, old, names) else old
    is_choice = all(each.details.keys().isdisjoint(("fallback", "for_checkers")) for each in (old, new))
    if is_choice and new.details.get("alias", old.details.get("alias")) != old.details.get("alias"):
        kept.details.pop("alias", None)  # Which of the two it is, only running it can tell.
    if not kept.text:
        kept.text = old.text or new.text
    if kept.kind == "variable" and not kept.type:
        kept.type = old.type or new.type
    if old.condition != new.condition:
        kept.condition = ""


def _is_better(new: Symbol, old: Symbol, names: dict[str, Symbol]) -> bool:
    """A method replaces what `__init__` assigns, and a real definition replaces one that is for type checkers."""
    if "for_checkers" in old.details:
        is_real = "for_checkers" not in new.details and _rank(new) == _rank(old)
        if is_real or new.details.get("alias", "") in names:
            return True
    return _rank(new) > _rank(old)


def _rank(symbol: Symbol) -> int:
    return 2 if "property" in symbol.details else _RANKS[symbol.kind]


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


def choose_bindings(module: Symbol, version: tuple[int, ...], platform: str) -> None:
    """Keep one binding for each name of a parsed file, by version and platform. With no version, any may hold."""

    def may_hold(tests: Iterable[str], platform: str) -> bool:
        return all(holds(each, version, platform) is not False for each in tests)

    for key, on in (("stars", platform), ("all", "")):
        if key in module.details:
            module.details[key] = [
                [name, tests] for name, tests in module.details[key] if may_hold(tests, on)
            ]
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
                if len(choices) == 1 or not here:
                    each.condition = _condition_of(each, version)
                old = owner.members.setdefault(key, each)
                if old is not each:
                    _keep_better(owner.members, old, each)
        pending += [each for each in owner.members.values() if each.members]


def _condition_of(symbol: Symbol, version: tuple[int, ...]) -> str:
    """The tests that guard it, less those that the version makes true."""
    tests = (each for each in symbol.details.get("when", ()) if not holds(each, version, ""))
    return " and ".join(f"`{each}`" for each in tests)

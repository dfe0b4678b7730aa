"""How what a call takes differs between two versions, and which calls each difference touches."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from docmux import Symbol, Use, counted
from docmux_changes.model import Change, Kind, notice_of, plain

_LITERAL = re.compile(r"""-?\d[\w.]*|(["'`]).*\1|[Tt]rue|[Ff]alse|None|null""")

Positions = Sequence[Symbol]
Touch = Callable[[Use], int | None]


def call_changes(name: str, old: Symbol, new: Symbol) -> list[Change]:
    """The gravest first. Nothing is said of what may not be callable, or has no known parameters."""
    pair = _Pair(name, old, new)
    if not (pair.new_forms or pair.after) or not (pair.old_forms or pair.before):
        return []
    return [*pair.by_name(), *pair.by_position(), *pair.required(), *pair.of_kept()]


def deprecated_parameters(name: str, new: Symbol) -> Iterator[Change]:
    forms = new.api.positions(new)
    for each in new.api.parameters(new):
        if each.deprecated and each.deprecated != new.deprecated:
            text = f": {_called(each)}{notice_of(each)}"
            yield Change("deprecated", name, new, text, each.name, line_in=_giving(each, forms))


class _Pair:
    def __init__(self, name: str, old: Symbol, new: Symbol) -> None:
        self.name, self.old, self.new = name, old, new
        self.before, self.after = _parameters(old), _parameters(new)
        self.old_forms, self.new_forms = old.api.positions(old), new.api.positions(new)
        self.doubt = next(iter(new.api.open_options(new)), "")
        self.is_plain = len(self.old_forms) == len(self.new_forms) == 1
        self.renamed = self._renamed()

    def _renamed(self) -> dict[str, Symbol]:
        """The new parameter in the place of each that is gone."""
        pairs = zip(self.old_forms[0], self.new_forms[0], strict=False) if self.is_plain else ()
        return {
            was.name: now
            for was, now in pairs
            if was.name not in self.after
            and now.name not in self.before
            and "rest" not in (was.passing, now.passing)
        }

    def _change(
        self, kind: Kind, text: str, touch: Touch, was: Symbol | None = None, doubt: str = ""
    ) -> Change:
        parameter, advice = (was.name, plain(was)) if was else (text, "")
        advice = advice if kind in ("removed", "renamed", "reordered") else ""
        # A struct's field is a member too, and its change is one change.
        symbol = was if was and was.kind == "variable" else self.old
        is_sure = partial(_is_closed, parameter, self.new_forms)
        return Change(kind, self.name, symbol, f": {text}", parameter, doubt, advice, touch, is_sure)

    def by_name(self) -> Iterator[Change]:
        for name, was in self.before.items():
            now, by_keyword = self.after.get(name), partial(_naming, name, self.old_forms)
            if was.passing == "position":
                continue
            if now and now.passing == "position" and was.kind == "parameter":
                text = f"{_called(was)} must now be given by position."
                yield self._change("reordered", text, by_keyword, was, self.doubt)
            elif not now and (heir := self.renamed.get(name)):
                # Where the types differ, it is likelier that one went and another came.
                is_same = was.required or (was.type, was.default) == (heir.type, heir.default)
                text = (
                    f"{_called(was)} is {'renamed' if is_same else 'removed; in its place is'} `{heir.name}`."
                )
                yield self._change("renamed" if is_same else "removed", text, by_keyword, was, self.doubt)
            elif not now and (was.kind != "variable" or not self.new.api.member(self.new, name)):
                text = f"{_called(was)} is {'no longer listed' if self.doubt else 'removed'}."
                touch = by_keyword if self.doubt else _giving(was, self.old_forms)
                yield self._change("removed", text, touch, was, self.doubt)
        if _takes_keywords(self.old, self.old_forms) and not _takes_keywords(self.new, self.new_forms):
            known = self.before.keys() | self.after.keys()
            yield self._change(
                "removed",
                "it takes no other keywords than its parameters now.",
                lambda use: next((line for key, line in use.keywords.items() if key not in known), None),
                doubt=self.doubt,
            )

    def by_position(self) -> Iterator[Change]:
        if not (self.old_forms and self.new_forms):
            return
        yield from self._made_options()
        yield from self._reordered() if self.is_plain else ()
        most, was_most = (max(map(_most, forms)) for forms in (self.new_forms, self.old_forms))
        # A parameter with a name is reported by that.
        gone = self.old_forms[0][int(most) :] if most < was_most else ()
        if most < was_most and (not self.is_plain or any(each.passing != "either" for each in gone)):
            text = (
                f"it takes at most {counted(int(most), 'argument')} by position now{_listed(self.new_forms)}."
            )
            yield self._change("removed", text, _counting(lambda count: most < count <= was_most))

    def _reordered(self) -> Iterator[Change]:
        places = {
            each.name: number for number, each in enumerate(self.new_forms[0]) if each.passing != "rest"
        }
        for number, was in enumerate(self.old_forms[0]):
            now = self.after.get(was.name)
            if not now or was.passing == "rest" or places.get(was.name) == number or now.kind == "option":
                continue
            if was.name not in places:
                text = f"{_called(was)} must now be given by name."
            elif was.passing == "position" and _has_type(self.new_forms[0], number, was.type):
                continue  # Only its name has moved.
            else:
                text = f"{_called(was)} is argument {places[was.name] + 1} now, not {number + 1}"
                text += f"{_listed(self.new_forms)}."
            yield self._change("reordered", text, _counting(number.__lt__), was)

    def _made_options(self) -> Iterator[Change]:
        """As when `find(key, options)` becomes `find({ key, ...options })`."""
        kept = {each.name for form in self.new_forms for each in form}
        given = {each.name for form in self.old_forms for each in form} - kept
        if names := [name for name, now in self.after.items() if now.kind == "option" and name in given]:
            listed = " and ".join(f"`{name}`" for name in names)
            text = f"{listed} must now be among its options{_listed(self.new_forms)}."
            yield self._change("reordered", text, partial(_giving_surely, names, self.old_forms))

    def required(self) -> Iterator[Change]:
        if self.old.api.open_options(self.old) and not self.old_forms:
            return
        earlier = {now.name: self.before[name] for name, now in self.renamed.items()} | self.before
        for name, now in self.after.items():
            was = earlier.get(name)
            # What an old version took unlisted may have been required there too.
            is_known = was or not self.old.api.open_options(self.old)
            if now.required and now.passing != "position" and not (was and was.required) and is_known:
                text = f"{_called(now)} is {'now' if was else 'new, and'} required."
                yield self._change("required", text, _omitting(now, self.new_forms), now)
        if self.old_forms and any(each.passing == "position" for form in self.new_forms for each in form):
            least, was_least = (min(map(_least, forms)) for forms in (self.new_forms, self.old_forms))
            if least > was_least:

                def is_short(use: Use) -> int | None:
                    is_counted = use.arguments is not None and (
                        use.counts_all or not (use.spreads or use.keywords)
                    )
                    return use.line if is_counted and was_least <= (use.arguments or 0) < least else None

                text = f"it needs {counted(least, 'argument')} now, not {was_least}{_listed(self.new_forms)}."
                yield self._change("required", text, is_short)

    def of_kept(self) -> Iterator[Change]:
        heirs = {each.name for each in self.renamed.values()}
        for name, now in self.after.items():
            if not (was := self.before.get(name)):
                if not now.required and name not in heirs:
                    yield self._change("added", f"{_called(now)} is added.", lambda use: None, now)
            elif _differ(was.default, now.default):
                text = f"the default of `{name}` is {now.default} now, not {was.default}."
                yield self._change("default", text, _omitting(now, self.new_forms), now)


def _parameters(symbol: Symbol) -> dict[str, Symbol]:
    return {each.name: each for each in symbol.api.parameters(symbol) if each.passing != "rest"}


def _takes_keywords(symbol: Symbol, forms: Sequence[Positions]) -> bool:
    """Whether it has a `**kwargs` whose keys are not all listed."""
    api, by_position = symbol.api, {each.name for form in forms for each in form}
    has_rest = any(each.passing == "rest" and each.name not in by_position for each in api.parameters(symbol))
    return has_rest and any(each in api.unexpanded(symbol) for each in api.open_options(symbol))


def _called(parameter: Symbol) -> str:
    return f"{'field' if parameter.kind == 'variable' else parameter.kind} `{parameter.name}`"


def _listed(forms: Sequence[Positions]) -> str:
    names = [each.name + "?" * (not each.required) for each in max(forms, key=len, default=())]
    return f": ({', '.join(names)})" if 0 < len(names) < 8 else ""


def _most(form: Positions) -> float:
    return math.inf if any(each.passing == "rest" for each in form) else len(form)


def _least(form: Positions) -> int:
    return sum(each.required for each in form)


def _has_type(form: Positions, number: int, type: str) -> bool:
    return number < len(form) and form[number].type == type


def _differ(was: str, now: str) -> bool:
    """Only values that are written out: a constant with another name may be the same."""
    are_plain = _LITERAL.fullmatch(was) and _LITERAL.fullmatch(now)
    return bool(are_plain) and was.strip("\"'`").removesuffix(".0") != now.strip("\"'`").removesuffix(".0")


def _counting(test: Callable[[int], bool]) -> Touch:
    return lambda use: use.line if use.arguments is not None and test(use.arguments) else None


def _place(name: str, form: Positions) -> float:
    return next((number for number, each in enumerate(form) if each.name == name), math.inf)


def _naming(name: str, forms: Sequence[Positions], use: Use) -> int | None:
    """The line that gives it by name. A key of an argument that takes no options is only a look-alike."""
    for number, keys in use.keys_at.items():
        holders = (form[min(number, len(form) - 1)] for form in forms if number < _most(form))
        if name in keys and any(each.api.member(each, name) for each in holders):
            return use.keywords[name]
    return None if use.keys_at else use.keywords.get(name)


def _is_closed(name: str, forms: Sequence[Positions], use: Use) -> bool:
    """Whether all the options are known of the argument that has this key."""
    holders = [
        form[number]
        for number, keys in use.keys_at.items()
        for form in forms
        if name in keys and number < len(form)
    ]
    return bool(holders) and all(each.api.members(each) and not each.api.unexpanded(each) for each in holders)


def _giving_surely(names: Sequence[str], forms: Sequence[Positions], use: Use) -> int | None:
    """The line of a call that gives one of these by position, in whichever of the forms that call is."""
    count, keyless = use.arguments or 0, [number for number, keys in use.keys_at.items() if not keys]
    fitting = [
        form[:count] for form in forms if count <= _most(form) and (len(forms) < 2 or _least(form) <= count)
    ]
    if len(fitting) > 1:
        fitting = [form for form in fitting if not any(_holds_options(form, number) for number in keyless)]
    is_given = all(any(each.name in names for each in form) for form in fitting)
    return use.line if fitting and is_given else None


def _holds_options(form: Positions, number: int) -> bool:
    return number < len(form) and bool(form[number].api.members(form[number]))


def _giving(parameter: Symbol, forms: Sequence[Positions]) -> Touch:
    return lambda use: _naming(parameter.name, forms, use) or _giving_surely([parameter.name], forms, use)


def _omitting(parameter: Symbol, forms: Sequence[Positions]) -> Touch:
    """The line of a call that surely does not."""
    place = min((_place(parameter.name, form) for form in forms), default=math.inf)
    if not forms and parameter.passing != "name":
        place = 0

    def line_in(use: Use) -> int | None:
        if use.arguments is None or use.spreads or parameter.name in use.keywords:
            return None
        return None if use.arguments > place else use.line

    return line_in

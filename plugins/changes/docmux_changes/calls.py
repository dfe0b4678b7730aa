"""How the parameters of a function or a constructor differ between two versions."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import dropwhile

from docmux import Symbol, counted
from docmux_changes import arguments
from docmux_changes.arguments import Form, least_arguments, most_arguments
from docmux_changes.model import Change, Kind, LineTest, deprecation_text, notice_of
from docmux_changes.options import has_options, takes_only_options

MAX_LISTED = 7

_STRING = re.compile(r"""(["'`])(.*)\1""")
_OTHER_LITERAL = re.compile(r"-?\d[\w.]*|[Tt]rue|[Ff]alse|None|null")


def call_changes(name: str, old: Symbol, new: Symbol) -> list[Change]:
    """The gravest first. Nothing is said of what may not be callable, or has no known parameters."""
    pair = _Pair(name, old, new)
    had_fields = any(each.kind == "variable" for each in pair.old_parameters.values())
    # A struct that has lost its last public field is still known to take none.
    is_known = (
        pair.new_forms
        or pair.new_parameters
        or (had_fields and new.kind == "class" and not new.api.unexpanded(new))
    )
    if not is_known or not (pair.old_forms or pair.old_parameters):
        return []
    return [*pair.lost_names(), *pair.lost_positions(), *pair.newly_required(), *pair.harmless()]


def deprecated_parameters(name: str, symbol: Symbol) -> Iterator[Change]:
    forms = symbol.api.positions(symbol)
    for each in symbol.api.parameters(symbol):
        if each.deprecated and each.deprecated != symbol.deprecated:
            text = f": {_label(each)}{deprecation_text(each)}"
            test = partial(arguments.line_giving, each.name, forms)
            yield Change("deprecated", name, symbol, text, each.name, is_of_call=True, touched_line=test)


class _Pair:
    """The old and the new version of one callable."""

    def __init__(self, name: str, old: Symbol, new: Symbol) -> None:
        self.name, self.old, self.new = name, old, new
        self.old_parameters, self.new_parameters = _parameters(old), _parameters(new)
        self.old_forms, self.new_forms = old.api.positions(old), new.api.positions(new)
        self.doubt = next(iter(new.api.open_options(new)), "")
        self.has_one_form = len(self.old_forms) == len(self.new_forms) == 1
        self.successors = self._successors()

    def lost_names(self) -> Iterator[Change]:
        """What can no longer be given by name."""
        for name, was in self.old_parameters.items():
            if was.passing == "position":
                continue
            now = self.new_parameters.get(name)
            by_name = partial(arguments.line_giving_by_name, name, self.old_forms)
            if now and now.passing == "position" and was.kind == "parameter":
                text = f"{_label(was)} must now be given by position."
                yield self._change("reordered", text, by_name, was, self.doubt)
            elif not now and (successor := self.successors.get(name)):
                # Where the types differ, it is likelier that one went and another came.
                if was.required or (was.type, was.default) == (successor.type, successor.default):
                    text = f"{_label(was)} is renamed `{successor.name}`."
                    yield self._change("renamed", text, by_name, was, self.doubt)
                else:
                    text = f"{_label(was)} is removed; in its place is `{successor.name}`."
                    yield self._change("removed", text, by_name, was, self.doubt)
            elif not now and (was.kind != "variable" or not self.new.api.member(self.new, name)):
                text = f"{_label(was)} is {'no longer listed' if self.doubt else 'removed'}."
                test = by_name if self.doubt else partial(arguments.line_giving, name, self.old_forms)
                yield self._change("removed", text, test, was, self.doubt)
        if _takes_any_keyword(self.old, self.old_forms) and not _takes_any_keyword(self.new, self.new_forms):
            text = "it takes no other keywords than its parameters now."
            test = partial(arguments.line_giving_unknown, {*self.old_parameters, *self.new_parameters})
            yield self._change("removed", text, test, doubt=self.doubt)

    def lost_positions(self) -> Iterator[Change]:
        """What can no longer be given in its old position."""
        if not (self.old_forms and self.new_forms):
            return
        yield from self._made_options()
        if self.has_one_form:
            yield from self._reordered()
        most, old_most = (max(map(most_arguments, forms)) for forms in (self.new_forms, self.old_forms))
        if most >= old_most:
            return
        # One that could be given by name too has been reported under that name.
        if not self.has_one_form or any(each.passing != "either" for each in self.old_forms[0][int(most) :]):
            text = f"it takes at most {counted(int(most), 'argument')} by position now{self._listed()}."
            yield self._change("removed", text, partial(arguments.line_exceeding, most, old_most))

    def newly_required(self) -> Iterator[Change]:
        was_open = bool(self.old.api.open_options(self.old))
        if was_open and not self.old_forms:
            return
        earlier = {now.name: self.old_parameters[name] for name, now in self.successors.items()}
        earlier |= self.old_parameters
        for name, now in self.new_parameters.items():
            was = earlier.get(name)
            # What the old version took without listing it may have been required there too.
            was_optional = not was.required if was else not was_open
            if now.required and now.passing != "position" and was_optional:
                text = f"{_label(now)} is {'now' if was else 'new, and'} required."
                yield self._change("required", text, self._omitting(now), now)
        if self.old_forms and any(each.passing == "position" for form in self.new_forms for each in form):
            least, old_least = (min(map(least_arguments, each)) for each in (self.new_forms, self.old_forms))
            if least > old_least:
                text = f"it needs {counted(least, 'argument')} now, not {old_least}{self._listed()}."
                test = partial(arguments.line_with_exact_count, range(old_least, least))
                yield self._change("required", text, test)

    def harmless(self) -> Iterator[Change]:
        """New optional parameters, and new defaults."""
        successors = {each.name for each in self.successors.values()}
        for name, now in self.new_parameters.items():
            if not (was := self.old_parameters.get(name)):
                if not now.required and name not in successors:
                    yield self._change("added", f"{_label(now)} is added.", lambda use: None, now)
            elif _are_different_literals(was.default, now.default):
                text = f"the default of `{name}` is {now.default} now, not {was.default}."
                yield self._change("default", text, self._omitting(now), now)

    def _successors(self) -> dict[str, Symbol]:
        """For the name of each parameter that is gone, the new one in its position."""
        pairs = zip(self.old_forms[0], self.new_forms[0], strict=False) if self.has_one_form else ()
        return {
            was.name: now
            for was, now in pairs
            if was.name not in self.new_parameters
            and now.name not in self.old_parameters
            and "rest" not in (was.passing, now.passing)
        }

    def _reordered(self) -> Iterator[Change]:
        [old_form], [new_form] = self.old_forms, self.new_forms
        places = {each.name: number for number, each in enumerate(new_form) if each.passing != "rest"}
        for number, was in enumerate(old_form):
            now = self.new_parameters.get(was.name)
            if not now or was.passing == "rest" or places.get(was.name) == number or now.kind == "option":
                continue
            if was.name not in places:
                text = f"{_label(was)} must now be given by name."
            elif was.passing == "position" and number < len(new_form) and new_form[number].type == was.type:
                continue  # Only its name has moved.
            else:
                text = (
                    f"{_label(was)} is argument {places[was.name] + 1} now, not {number + 1}{self._listed()}."
                )
            yield self._change("reordered", text, partial(arguments.line_reaching, number), was)

    def _made_options(self) -> Iterator[Change]:
        """As when `find(key, options)` becomes `find({ key, ...options })`."""
        kept = {each.name for form in self.new_forms for each in form}
        options = {name for name, now in self.new_parameters.items() if now.kind == "option"}
        lost: set[str] = set()
        for form in self.old_forms:
            gone = [number for number, was in enumerate(form) if was.name in options and was.name not in kept]
            # Once one argument has lost its position, so have those after it.
            lost.update(form[each].name for each in dropwhile(partial(self._may_stay, form, options), gone))
        if names := [name for name in self.new_parameters if name in lost]:
            quoted = " and ".join(f"`{name}`" for name in names)
            text = f"{quoted} must now be among its options{self._listed()}."
            yield self._change(
                "reordered", text, partial(arguments.line_giving_by_position, names, self.old_forms)
            )

    def _may_stay(self, form: Form, options: set[str], number: int) -> bool:
        """Whether a new parameter in its position may take the same values, as when it is only renamed."""
        for now in (each[number] for each in self.new_forms if number < len(each)):
            if not has_options(now, options):
                if all(now.name != each.name for each in form):
                    return True
            elif has_options(form[number], options) or not takes_only_options(now, options):
                return True
        return False

    def _omitting(self, parameter: Symbol) -> LineTest:
        return partial(arguments.line_omitting, parameter, self.new_forms)

    def _listed(self) -> str:
        """The longest of the new forms, as the end of a sentence. Nothing if it is too long to help."""
        names = [each.name + ("" if each.required else "?") for each in max(self.new_forms, key=len)]
        return f": ({', '.join(names)})" if 0 < len(names) <= MAX_LISTED else ""

    def _change(
        self, kind: Kind, text: str, test: LineTest, parameter: Symbol | None = None, doubt: str = ""
    ) -> Change:
        change = Change(
            kind, self.name, self.old, f": {text}", is_of_call=True, doubt=doubt, touched_line=test
        )
        if parameter:
            change.parameter = parameter.name
            change.is_sure = partial(arguments.knows_all_options, parameter.name, self.new_forms)
            if kind in ("removed", "renamed", "reordered"):
                change.advice = notice_of(parameter)
            if parameter.kind == "variable":
                # A struct's field is a member too, and must not be reported once as each.
                change.symbol = parameter
        return change


def _parameters(symbol: Symbol) -> dict[str, Symbol]:
    return {each.name: each for each in symbol.api.parameters(symbol) if each.passing != "rest"}


def _takes_any_keyword(symbol: Symbol, forms: Sequence[Form]) -> bool:
    """Whether it has a `**kwargs` whose keys are not all listed."""
    api, by_position = symbol.api, {each.name for form in forms for each in form}
    has_rest = any(each.passing == "rest" and each.name not in by_position for each in api.parameters(symbol))
    return has_rest and any(each in api.unexpanded(symbol) for each in api.open_options(symbol))


def _label(parameter: Symbol) -> str:
    return f"{'field' if parameter.kind == 'variable' else parameter.kind} `{parameter.name}`"


def _are_different_literals(old: str, new: str) -> bool:
    """Only values that are written out count, as a constant with another name may have the same value."""
    one, other = _literal(old), _literal(new)
    return bool(one and other and one != other)


def _literal(code: str) -> str:
    """A literal in one spelling, whatever its quotes, and with `1.0` as `1`. Empty for other code."""
    if string := _STRING.fullmatch(code):
        return f'"{string[2]}"'
    return code.removesuffix(".0") if _OTHER_LITERAL.fullmatch(code) else ""

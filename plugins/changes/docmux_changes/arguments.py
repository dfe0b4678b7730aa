"""Which line of a call gives a parameter, or leaves it out. Each test says None unless it is sure."""

import math
from collections.abc import Collection, Sequence

from docmux import Symbol, Use

Form = Sequence[Symbol]
"""One way of calling something, such as an overload: the parameters that may be given by position."""


def most_arguments(form: Form) -> float:
    return math.inf if any(each.passing == "rest" for each in form) else len(form)


def least_arguments(form: Form) -> int:
    return sum(each.required for each in form)


def line_giving(name: str, forms: Sequence[Form], use: Use) -> int | None:
    return line_giving_by_name(name, forms, use) or line_giving_by_position([name], forms, use)


def line_giving_by_name(name: str, forms: Sequence[Form], use: Use) -> int | None:
    """A key of an object counts only if the parameter that the object is given for has such an option."""
    for number, keys in use.keys_at.items():
        holders = (form[min(number, len(form) - 1)] for form in forms if number < most_arguments(form))
        if name in keys and any(each.api.member(each, name) for each in holders):
            return use.keywords[name]
    return None if use.keys_at else use.keywords.get(name)


def line_giving_by_position(names: Collection[str], forms: Sequence[Form], use: Use) -> int | None:
    """The call must give one of `names` in every form that it may be of."""
    count = use.arguments or 0
    fitting = [
        form[:count]
        for form in forms
        if count <= most_arguments(form) and (len(forms) == 1 or least_arguments(form) <= count)
    ]
    if len(fitting) > 1:
        keyless = [number for number, keys in use.keys_at.items() if not keys]
        fitting = [form for form in fitting if not any(_takes_options(form, number) for number in keyless)]
    is_given = all(any(each.name in names for each in form) for form in fitting)
    return use.line if fitting and is_given else None


def line_omitting(parameter: Symbol, forms: Sequence[Form], use: Use) -> int | None:
    if use.arguments is None or use.spreads or parameter.name in use.keywords:
        return None
    # Where no form is known, any argument may be this one.
    if not forms and parameter.passing != "name" and use.arguments:
        return None
    is_given = any(each.name == parameter.name for form in forms for each in form[: use.arguments])
    return None if is_given else use.line


def line_giving_unknown(known: Collection[str], use: Use) -> int | None:
    return next((line for key, line in use.keywords.items() if key not in known), None)


def line_reaching(position: int, use: Use) -> int | None:
    return use.line if (use.arguments or 0) > position else None


def line_exceeding(most: float, old_most: float, use: Use) -> int | None:
    """The call must have more arguments than are now allowed, and no more than used to be."""
    return use.line if most < (use.arguments or 0) <= old_most else None


def line_with_exact_count(counts: range, use: Use) -> int | None:
    """The call must have no arguments beyond those that were counted."""
    is_exact = use.counts_all or not (use.spreads or use.keywords)
    return use.line if is_exact and use.arguments in counts else None


def knows_all_options(name: str, forms: Sequence[Form], use: Use) -> bool:
    """Whether the argument that has the key `name` is given for a parameter whose options are all listed."""
    holders = [
        form[number]
        for number, keys in use.keys_at.items()
        for form in forms
        if name in keys and number < len(form)
    ]
    return bool(holders) and all(each.api.members(each) and not each.api.unexpanded(each) for each in holders)


def _takes_options(form: Form, number: int) -> bool:
    return number < len(form) and bool(form[number].api.members(form[number]))

"""One symbol from two that describe the same thing: a source and its stub, or an override and its original."""

from collections.abc import Sequence
from dataclasses import replace

from docmux import Symbol
from docmux_python.language.docstrings.sections import is_kwargs

_FACTS = ("text", "type", "deprecated", "since")


def with_stub(written: Symbol, declared: Symbol) -> Symbol:
    """A definition joined with its stub. The source has the text and the real defaults, and the stub the types."""
    if (
        written.place == declared.place
        or declared.kind == "import"
        or "module" in (written.kind, declared.kind)
    ):
        return declared if written.kind == "import" else written
    is_opaque = (
        written.kind == "variable" and declared.kind != "variable" and "property" not in written.details
    )
    if written.kind == "import" or is_opaque:
        return replace(declared, text=declared.text or written.text)
    if written.kind != declared.kind or not declared.path.endswith(".pyi"):
        return written
    members = dict(written.members)
    for name, member in declared.members.items():
        members[name] = with_stub(members[name], member) if name in members else member
    parameters, signatures = _call_with_stub(written, declared)
    return replace(
        written,
        signatures=signatures,
        parameters=parameters,
        members=members,
        text=written.text or declared.text,
        type=declared.type or written.type,
        bases=written.bases or declared.bases,
        deprecated=written.deprecated or declared.deprecated,
        condition=declared.condition,
        details=declared.details | written.details,
    )


def _call_with_stub(written: Symbol, declared: Symbol) -> tuple[list[Symbol], list[str]]:
    """The parameters and the signatures. They are the stub's where the source's would add nothing."""
    parameters = with_facts_from(written.parameters, declared.parameters)
    if written.kind == "class":
        return parameters, written.signatures
    if written.kind == "function":
        if all(each.passing == "rest" for each in written.parameters if each.kind == "parameter"):
            names = {each.name for each in declared.parameters}
            options = [
                each for each in written.parameters if each.kind == "option" and each.name not in names
            ]
            return [*with_facts_from(declared.parameters, written.parameters), *options], declared.signatures
        if len(declared.signatures) == 1 and _defaults(declared) == _defaults(written):
            return with_facts_from(declared.parameters, written.parameters), declared.signatures
    is_typed = written.type and len(declared.signatures) == 1
    signatures = written.signatures if is_typed else [*written.signatures, *declared.signatures]
    return parameters + _options_in_stub(written, declared), signatures


def _options_in_stub(written: Symbol, declared: Symbol) -> list[Symbol]:
    """The options that a stub lists in place of the source's `**kwargs`."""
    if not any(map(is_kwargs, written.parameters)):
        return []
    names = {each.name for each in written.parameters}
    others = (
        each for each in declared.parameters if each.name not in names and each.passing in ("name", "either")
    )
    return [replace(each, kind="option", passing="name") for each in others]


def _defaults(function: Symbol) -> list[tuple[str, str]]:
    return [(each.name, each.default.replace("'", '"')) for each in function.parameters]


def with_facts_from(parameters: Sequence[Symbol], others: Sequence[Symbol]) -> list[Symbol]:
    """Each parameter, with what it lacks taken from the other of its name."""
    by_name = {each.name: each for each in others}
    return [_with_facts(each, by_name[each.name]) if each.name in by_name else each for each in parameters]


def _with_facts(own: Symbol, other: Symbol) -> Symbol:
    lacking = {fact: value for fact in _FACTS if not getattr(own, fact) and (value := getattr(other, fact))}
    return replace(own, **lacking) if lacking else own

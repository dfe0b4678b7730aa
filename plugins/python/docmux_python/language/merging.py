"""One symbol from two that describe the same thing: a source and its stub, or an override and its original."""

from collections.abc import Sequence
from dataclasses import replace

from docmux import Symbol
from docmux_python.language.sections import is_keywords

_FACTS = ("text", "type", "deprecated", "since")


def with_stub(written: Symbol, declared: Symbol) -> Symbol:
    """The source has the text and the real defaults, and the stub has the types."""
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
    parameters = filled(written.parameters, declared.parameters)
    signatures = [*written.signatures, *declared.signatures]
    if written.kind == "class":
        signatures = written.signatures
    elif written.kind == "function" and all(
        each.passing == "rest" for each in written.parameters if each.kind == "parameter"
    ):
        names = {each.name for each in declared.parameters}
        options = [each for each in written.parameters if each.kind == "option" and each.name not in names]
        parameters, signatures = (
            [*filled(declared.parameters, written.parameters), *options],
            declared.signatures,
        )
    elif _says_all(declared, written):
        parameters, signatures = filled(declared.parameters, written.parameters), declared.signatures
    else:
        parameters += _spelt_out(written, declared)
        signatures = written.signatures if written.type and len(declared.signatures) == 1 else signatures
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


def _spelt_out(written: Symbol, declared: Symbol) -> list[Symbol]:
    """The options that a stub lists in place of the source's `**kwargs`."""
    if not any(map(is_keywords, written.parameters)):
        return []
    names = {each.name for each in written.parameters}
    others = (
        each for each in declared.parameters if each.name not in names and each.passing in ("name", "either")
    )
    return [replace(each, kind="option", passing="name") for each in others]


def _says_all(declared: Symbol, written: Symbol) -> bool:
    """Whether a stub's one signature has all that the source's has."""

    def facts(symbol: Symbol) -> list[tuple[str, str]]:
        return [(each.name, each.default.replace("'", '"')) for each in symbol.parameters]

    return written.kind == "function" and len(declared.signatures) == 1 and facts(declared) == facts(written)


def filled(parameters: Sequence[Symbol], others: Sequence[Symbol]) -> list[Symbol]:
    """Each parameter, with what it lacks taken from the other of its name."""
    by_name = {each.name: each for each in others}
    return [_filled(each, by_name[each.name]) if each.name in by_name else each for each in parameters]


def _filled(own: Symbol, other: Symbol) -> Symbol:
    lacking = {fact: value for fact in _FACTS if not getattr(own, fact) and (value := getattr(other, fact))}
    return replace(own, **lacking) if lacking else own

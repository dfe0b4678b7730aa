"""An API reference from Python source and stubs, and from TypeScript declarations. Nothing is ever run."""

from collections.abc import Sequence

from docmux import Conversion, Document, Format, hookimpl


def convert(conversion: Conversion) -> Document | None:
    from docmux_api import reference

    return reference.convert(conversion)


def describe(conversion: Conversion, name: str, level: int, members: Sequence[str] | None) -> str | None:
    from docmux_api import placeholders

    return placeholders.describe(conversion, name, level, members)


API = Format(
    "api",
    (".py", ".pyi", ".d.ts", ".d.mts", ".d.cts"),
    convert,
    needs=("tree_sitter", "tree_sitter_python", "tree_sitter_typescript"),
    prose=False,
    describe=describe,
)


@hookimpl
def docmux_formats() -> list[Format]:
    return [API]

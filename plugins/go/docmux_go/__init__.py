"""Go: its source as symbols, and the modules that a project builds with. Nothing is ever run."""

from docmux import Ecosystem, Language, hookimpl
from docmux_go.facts import DEFINITION, FACTS

GO = Language(
    "go",
    (".go",),
    "docmux_go.language.api:GoApi",
    fence="go",
    facts=FACTS,
    definition=DEFINITION,
    needs=("tree_sitter", "tree_sitter_go"),
)


@hookimpl
def docmux_languages() -> list[Language]:
    return [GO]


@hookimpl
def docmux_ecosystems() -> list[Ecosystem]:
    return [Ecosystem("go", ("go.mod", "go.work"), "docmux_go.ecosystem.project:GoProject")]

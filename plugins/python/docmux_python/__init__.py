"""Python: its source and stubs as symbols, and the packages in a project's environment. Nothing is ever run."""

from docmux import Ecosystem, Language, hookimpl
from docmux_python.facts import DEFINITION, FACTS

PYTHON = Language(
    "python",
    (".py", ".pyi", ".pyx", ".pxi"),
    "docmux_python.language.api:PythonApi",
    fence="python",
    facts=FACTS,
    definition=DEFINITION,
    needs=("tree_sitter", "tree_sitter_python"),
)
MANIFESTS = (
    "pyproject.toml",
    "requirements*.txt",
    "requirements/*.txt",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "pixi.toml",
    "environment.yml",
    "environment.yaml",
)


@hookimpl
def docmux_languages() -> list[Language]:
    return [PYTHON]


@hookimpl
def docmux_ecosystems() -> list[Ecosystem]:
    return [Ecosystem("python", MANIFESTS, "docmux_python.ecosystem.project:PythonProject", ("packaging",))]

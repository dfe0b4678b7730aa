"""The docstrings of a Python source tree as a docmux source. The code is parsed, never run."""

import ast
from collections.abc import Iterator

import docmux

Definition = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


class Modules(docmux.Source):
    root: docmux.Root

    def __init__(self, settings: docmux.SourceSettings) -> None:
        self.root = docmux.Root(settings.path)
        self._globs = docmux.Globs(["**/*.py"], skip=docmux.DEPENDENCY_FOLDERS)

    def scan(self) -> docmux.Listing:
        return self.root.walk(self._globs)

    def load(self, path: str) -> docmux.Document:
        try:
            module = ast.parse(self.root.read_bytes(path))
        except (SyntaxError, ValueError) as error:
            raise docmux.DocmuxError(f"{path}: is not valid Python: {error}") from None
        name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        chunks = [(1, f"# `{name}`\n\n{ast.get_docstring(module) or ''}\n\n"), *describe(module.body, "", 2)]
        numbers = [line for line, text in chunks for _ in range(text.count("\n"))]
        return docmux.Document("".join(text for _, text in chunks), line_numbers=numbers)


def describe(body: list[ast.stmt], prefix: str, level: int) -> Iterator[tuple[int, str]]:
    """A section for each public class and function, with the line that it is defined on."""
    for node in body:
        if isinstance(node, Definition) and not node.name.startswith("_"):
            name = prefix + node.name
            call = f"class {name}" if isinstance(node, ast.ClassDef) else f"{name}({ast.unparse(node.args)})"
            about = ast.get_docstring(node) or ""
            yield node.lineno, f"{'#' * level} `{name}`\n\n```python\n{call}\n```\n\n{about}\n\n"
            if isinstance(node, ast.ClassDef):
                yield from describe(node.body, f"{name}.", min(level + 1, 6))


class Lookup(docmux.Model):
    name: str
    source: docmux.SourceNames = ""


@docmux.hookimpl
def docmux_source_types() -> list[docmux.SourceType]:
    return [docmux.SourceType("pydoc", Modules)]


@docmux.hookimpl
def docmux_tools(library: docmux.Library) -> list[docmux.Tool]:
    def pydoc(call: Lookup) -> str:
        hits = library.search(call.name, library.select(call.source, "pydoc"), limit=1).hits
        if not hits:
            raise docmux.DocmuxError(f"nothing is called {call.name!r}; try search_all")
        return docmux.clip(f"{hits[0].uri}\n{library.read(str(hits[0].uri)).text}", library.budget())

    about = "The signature and docstring of the Python class or function that best matches a name."
    tool = docmux.Tool("pydoc", about, Lookup, pydoc, docmux.unused_arguments(library, "pydoc"))
    return [tool] if library.of_type("pydoc") else []

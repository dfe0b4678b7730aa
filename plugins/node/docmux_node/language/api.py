"""What the names of a Node package lead to, and which of them are public."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from glob import escape
from typing import Any

from docmux import Api, Code, DocmuxError, Globs, Root, Symbol, Table, Use, folders_above
from docmux_node import TYPESCRIPT
from docmux_node.copies import plain_declarations
from docmux_node.language import gaps, jsdoc, members
from docmux_node.language.files import Files
from docmux_node.language.parsing.module import parse
from docmux_node.language.uses.values import uses_among
from docmux_node.manifest import DECLARATIONS, MANIFEST, SUFFIXES, Manifest


class TypeScriptApi(Api):
    parse = staticmethod(parse)
    markdown = staticmethod(jsdoc.to_markdown)

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.memo: dict[object, dict[object, Any]] = defaultdict(dict)
        """The results of each `remembered` function, by its arguments."""
        self.files = Files(table)
        self.globals = table.adopt(Symbol("", "module", details={"globals": True, "exports": {}}), None)

    def roots(self) -> Iterable[str]:
        return self._roots

    @cached_property
    def _roots(self) -> dict[str, None]:
        files = self.files
        declared = [name for name in files.ambient if "*" not in name and not name.startswith(".")]
        # A file of globals that also has `declare module` blocks is known by their names, and not by its path.
        wrappers = {path for name in declared for path in files.ambient[name]} & {*files.global_paths}
        entries = [name for name, path in files.entries.items() if name == files.name or path not in wrappers]
        if files.is_library:
            entries = []
        return dict.fromkeys([*entries, *declared, *([""] if files.global_paths else [])])

    def root(self, name: str) -> Symbol | None:
        return members.root(self.globals, name) if name else self.globals

    def members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        return members.listed(symbol)

    def member(self, symbol: Symbol, name: str) -> Symbol | None:
        return members.named(symbol, name)

    def parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        return members.parameters(symbol)[0]

    def unexpanded(self, symbol: Symbol) -> Sequence[str]:
        return gaps.unexpanded(symbol)

    def open_options(self, symbol: Symbol) -> Sequence[str]:
        return gaps.open_options(symbol)

    def positions(self, symbol: Symbol) -> Sequence[Sequence[Symbol]]:
        return members.positions(symbol)

    def resolve(self, symbol: Symbol, name: str) -> Symbol | None:
        return members.resolve(symbol, name)

    def result(self, symbol: Symbol) -> Symbol | None:
        return members.result(symbol)

    def is_borrowed(self, name: str, symbol: Symbol) -> bool:
        steps = name.split(".")
        # `fs.promises` is for convenience beside `fs/promises`, and `fs` beside `node:fs`.
        better = f"node:{steps[0]}", "/".join(steps[:2]) if steps[1:] else None
        return "default" in steps[1:] or any(each in self._roots for each in better)

    @staticmethod
    def uses(files: Mapping[str, bytes]) -> Callable[[str], Iterable[Use]]:
        return uses_among(files)

    @staticmethod
    def code_around(root: Root, path: str) -> Code | None:
        for folder in folders_above(path):
            with suppress(DocmuxError):
                if name := Manifest.of(root.read_text(posixpath.join(folder, MANIFEST))).name:
                    code = _code(root, folder, {name: folder})
                    if Files(Table(TYPESCRIPT, code)).entries:
                        return code
                    break
        # These are a project's own declarations, and no package's.
        return _code(root, "", {})


def _code(root: Root, folder: str, modules: dict[str, str]) -> Code:
    patterns = [DECLARATIONS, "**/*.js", MANIFEST] if modules else [DECLARATIONS]
    globs = Globs([posixpath.join(escape(folder), each) for each in patterns], skip={"node_modules"})
    stamps = root.walk(globs).stamps
    others = [path for path in stamps if not path.endswith(SUFFIXES)]
    return Code(root, frozenset([*plain_declarations(stamps), *others]), modules)

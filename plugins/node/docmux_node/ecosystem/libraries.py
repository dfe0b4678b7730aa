"""The language's own libraries: JavaScript's and the DOM's globals, and Node's modules."""

import os
import re
from contextlib import suppress

from docmux import DocmuxError, Formats, Globs, Listing, Origin, Package, Root, Symbol, fields
from docmux_node.ecosystem.archives import root_at
from docmux_node.ecosystem.package import NodePackage
from docmux_node.manifest import MANIFEST
from docmux_node.ranges import numbers_in, oldest

NODE_TYPES = "@types/node"
FIRST_LIBRARY = "lib/lib.es5.d.ts"

_MODULE_FILE = re.compile(r"(?!index|globals)(\w+)\.d\.ts")


class JavaScript(Package):
    """The `lib` files of the project's TypeScript."""

    name = "javascript"
    written_in = "node"
    is_standard = True
    parts = ("API",)

    def __init__(self, typescript: NodePackage) -> None:
        super().__init__(typescript.formats, os.path.join(typescript.root.real, FIRST_LIBRARY))
        self.root = root_at(os.path.join(typescript.root.real, "lib"))
        self.version = f"typescript-{typescript.version}"
        self.modules = {"": ""}

    def files(self) -> Listing:
        # Those for workers repeat the DOM's, and the `full` ones only list others.
        return self.root.walk(Globs(["lib.{es,dom,decorators}*.d.ts"], ["*.full.d.ts", "lib.es6.d.ts"]))


class NodeTypes(NodePackage):
    is_standard = True
    runtime: tuple[str, tuple[int, ...]] = ("", ())
    """What names the project's oldest Node, and that version."""

    def __init__(self, formats: Formats, name: str, real: str) -> None:
        super().__init__(formats, name, real)
        builtin = [found[1] for each in self.entries if (found := _MODULE_FILE.fullmatch(each))]
        self.modules = dict.fromkeys(["node", "", *builtin, *(f"node:{each}" for each in builtin)], "")
        self.origin, self.declares = Origin(), ""
        self.aliases = ["node", "nodejs", "node.js"]

    def files(self) -> Listing:
        return self.root.walk(Globs(["**/*.d.ts", MANIFEST], skip={"node_modules"}))

    def remark(self, symbol: Symbol) -> str:
        source, least = self.runtime
        while not symbol.since and symbol.owner:
            symbol = symbol.owner
        # A feature is often added to several release lines: "v21.7.0, v20.12.0".
        added = [found for each in symbol.since.split(",") if (found := numbers_in(each))]
        if not (least and added) or least[0] > max(added)[0]:
            return ""
        if any(each[0] == least[0] and each[: len(least)] <= least for each in added):
            return ""
        return f"The project's {source} names Node {'.'.join(map(str, least))}, which does not have it."


def runtime_of(root: Root, folders: list[str]) -> tuple[str, tuple[int, ...]]:
    """The oldest Node that the nearest of these folders names, and what names it."""
    for folder in folders:
        found = []
        for name in (MANIFEST, ".nvmrc", ".node-version"):
            path = os.path.join(folder, name)
            with suppress(DocmuxError):
                if root.stamp(path) and (version := _node_named_in(root, path)):
                    found.append(("`engines`" if name == MANIFEST else f"`{name}`", version))
        if found:
            return min(found, key=lambda each: each[1])
    return "", ()


def _node_named_in(root: Root, path: str) -> tuple[int, ...]:
    if path.endswith(MANIFEST):
        return oldest(fields.text_at(fields.read_json(root, path), "engines", "node"))
    lines = (line.partition("#")[0].strip() for line in root.read_text(path).splitlines())
    named = next(filter(None, lines), "")
    return numbers_in(named) if re.match(r"v?\d", named) else ()

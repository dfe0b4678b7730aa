"""A project with Node packages, and their symbols."""

from docmux import Formats, Place, Root, Tables
from docmux.symbols.lookup import find
from docmux.symbols.naming import name_all
from docmux_node import TYPESCRIPT
from docmux_node.ecosystem.project import NodeProject
from packages.installs import manifest, npm
from support import write


class Installation:
    def __init__(self, folder, files, others=None, **fields):
        files = {"index.d.ts": files} if isinstance(files, str) else files
        write(folder, manifest("kiln") | npm("kiln", "1.0.0", files, **fields) | (others or {}))
        project, root = NodeProject(Formats([], [TYPESCRIPT]), Place(folder)), Root(folder)
        self.installed = project.installed(root, project.declared(root, workspaces=True))
        self.tables = Tables(self.installed.packages)

    def table(self, name="kiln"):
        return self.tables.of(next(each for each in self.tables.packages if each.name == name))

    def get(self, name):
        packages = [*self.tables.providing(name), *self.tables.packages]
        return next(filter(None, (find(self.tables.of(each), name) for each in packages)), None)

    def members(self, name):
        symbol = self.get(name)
        return list(symbol.api.members(symbol))

    def parameters(self, name):
        symbol = self.get(name)
        return {each.name: each for each in symbol.api.parameters(symbol)}

    def unexpanded(self, name):
        symbol = self.get(name)
        return " ".join(symbol.api.unexpanded(symbol))

    def names(self, package="kiln"):
        """The best name of all that each file defines, less the files themselves."""
        found = name_all(self.table(package))
        named = {
            path: [
                each.name for each in entries if each.symbol.owner and not each.symbol.details.get("block")
            ]
            for path, entries in found.items()
        }
        return {path: names for path, names in named.items() if names}

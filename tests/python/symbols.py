"""Packages' symbols, read in this process from a project on disk."""

import os
import sys
from textwrap import dedent

from docmux import Tables
from docmux.symbols.lookup import follow
from packages.installs import SITE, Scanned, pyproject, wheel

OWN_SITE = f".venv/lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
OWN_INTERPRETER = {".venv/pyvenv.cfg": f"home = {os.path.join(sys.base_prefix, 'bin')}\n"}
"""With `OWN_SITE`, it gives a project the standard library that runs the tests."""


class Symbols:
    def __init__(self, folder, files):
        self.deps = Scanned(folder, pyproject() | files)
        self.tables = Tables(each.source for each in self.deps.members.values())

    @classmethod
    def of(cls, folder, kiln, site=SITE, more=None):
        """`kiln` is that package's one module, or its files."""
        files = kiln if isinstance(kiln, dict) else {"kiln.py": kiln}
        return cls(
            folder,
            wheel("kiln", "1", {path: dedent(text) for path, text in files.items()}, site=site)
            | (more or {}),
        )

    def get(self, name):
        tables = map(self.tables.of, self.tables.providing(name) or self.tables.providing(""))
        found = (follow(table, name) for table in tables)
        return next((each.symbol for each in found if each and not each.rest), None)

    def __getitem__(self, name):
        symbol = self.get(name)
        assert symbol, f"{name} is not found"
        return symbol

    def members(self, name):
        return list(self[name].api.members(self[name]))

    def parameters(self, name):
        return {each.name: each for each in self[name].api.parameters(self[name])}

    def unexpanded(self, name):
        return " ".join(self[name].api.unexpanded(self[name]))

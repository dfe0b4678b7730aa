"""Cargo's home and a project, laid out by hand."""

from docmux import Formats, Place, Root, Tables
from docmux.symbols.lookup import follow
from docmux_rust import RUST
from docmux_rust.ecosystem.project import CargoProject
from support import write

REGISTRY = "sparse+https://crates.example/index/"
UNPACKED = ".cargo/registry/src/crates.example-0123abcd"


def manifest(name, version="1.0.0", more=""):
    return f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n{more}\n'


def download(home, name, version="1.0.0", code="", more="", files=None):
    own = {"Cargo.toml": manifest(name, version, more), "src/lib.rs": code, ".cargo-ok": ""}
    return write(home / UNPACKED / f"{name}-{version}", own | (files or {}))


def lock(graph, **sources):
    """`graph` maps `name version` to what that depends on. `sources` has those that are not the registry's."""
    text = "version = 4\n"
    for crate, dependencies in graph.items():
        name, version = crate.split()
        source = ({"app": ""} | sources).get(name, REGISTRY)
        text += f'\n[[package]]\nname = "{name}"\nversion = "{version}"\ndependencies = {dependencies!r}\n'
        text += f'source = "{source}"\n' if source else ""
    return text


def homes(home):
    return {
        "CARGO_HOME": str(home / ".cargo"),
        "RUSTUP_HOME": str(home / ".rustup"),
        "RUSTUP_TOOLCHAIN": "stable",
        "RUST_SRC_PATH": "",
    }


class Opened:
    def __init__(self, folder, above=()):
        project = CargoProject(Formats([], [RUST]), Place(folder, above))
        root = Root(folder, project.reach())
        self.declared = project.declared(root, workspaces=True)
        self.installed = project.installed(root, self.declared)
        self.versions = [f"{each.name} {each.version}" for each in self.installed.packages]
        self.tables = Tables(self.installed.packages)

    def find(self, name):
        package = (self.tables.providing(name) or self.tables.providing(""))[0]
        found = follow(self.tables.of(package), name)
        return None if found.rest else found.symbol

    def members(self, name):
        symbol = self.find(name)
        return sorted(symbol.api.members(symbol))

    def gaps(self, name):
        symbol = self.find(name)
        return " ".join(symbol.api.unexpanded(symbol))

    def remark(self, name):
        symbol = self.find(name)
        return self.tables.owner(symbol).remark(symbol)

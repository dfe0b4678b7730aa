"""A Go project with a module cache and a toolchain of its own, and their symbols."""

from textwrap import dedent

from docmux import Formats, Place, Root, Tables
from docmux.symbols.lookup import find
from docmux.symbols.naming import name_all
from docmux_go import GO
from docmux_go.ecosystem.project import GoProject
from support import write

KILN = "example.com/kiln"
TOOLCHAIN = {
    "VERSION": "go1.24.2\ntime 2025-03-26T19:09:39Z\n",
    "go.env": "GOTOOLCHAIN=auto\n",
    "src/builtin/builtin.go": "package builtin\n\ntype error interface {\n\tError() string\n}\n",
    "src/errors/errors.go": "package errors\n\n// New makes an error.\nfunc New(text string) error\n",
    "src/net/dial.go": "package net\n",
    "src/io/io.go": "package io\n\ntype Closer interface {\n\tClose() error\n}\n",
    "src/net/http/server.go": (
        "package http\n\ntype Server struct{}\n\n// Shutdown stops it gently.\nfunc (s *Server) Shutdown() error\n"
    ),
    "src/math/rand/rand.go": "package rand\n\nfunc Intn(n int) int\n\n// Int is quick.\nfunc Int() int\n",
    "src/crypto/rand/rand.go": "package rand\n\n// Int is secure.\nfunc Int() int\n",
    "src/cmd/vet/flags/flags.go": "package flags\n\nfunc Parse()\n",
}


def variables(folder):
    """All of Go's that matter, so that this machine's own Go plays no part."""
    unset = dict.fromkeys(("GOPATH", "GOFLAGS", "GOWORK", "GOTOOLCHAIN"), "")
    places = {"GOMODCACHE": "modules", "GOROOT": "goroot", "GOENV": "go-env"}
    return unset | {name: str(folder / place) for name, place in places.items()}


def under(folder, files):
    return {f"{folder}/{path}": dedent(text) for path, text in files.items()}


def cached(path, version, files):
    return under(f"modules/{path}@{version}", {"go.mod": f"module {path}\n"} | files)


def requiring(*lines, module="example.com/app"):
    return f"module {module}\n\ngo 1.22\n\nrequire (\n" + "".join(f"\t{each}\n" for each in lines) + ")\n"


class Installation:
    def __init__(self, folder, files, start="app", above=()):
        write(folder, under("goroot", TOOLCHAIN) | files)
        project = GoProject(Formats([], [GO]), Place(folder / start, [folder / each for each in above]))
        root = Root(folder / start, project.reach())
        self.declared = project.declared(root, workspaces=True)
        self.installed = project.installed(root, self.declared)
        self.packages = {each.name: each for each in self.installed.packages}
        self.versions = {name: each.version for name, each in self.packages.items()}
        self.tables = Tables(self.installed.packages)

    def table(self, name=KILN):
        return self.tables.of(self.packages[name])

    def get(self, name):
        return next(
            filter(None, (find(self.tables.of(each), name) for each in self.tables.providing(name))), None
        )

    def members(self, name):
        symbol = self.get(name)
        return list(symbol.api.members(symbol))

    def names(self):
        return sorted(each.name for entries in name_all(self.table()).values() for each in entries)

"""Sources for the tests of this folder. Each notes its calls in `calls`, and waits while a file says to."""

import pathlib
import time

import docmux


def step(kind, name):
    with open("calls", "a") as calls:
        calls.write(f"{kind} {name}\n")
    while pathlib.Path(f"hold-{kind}").exists():
        time.sleep(0.05)


class Files(docmux.Source):
    """Immutable if its folder has a file called IDENTITY."""

    def __init__(self, path):
        self.root = docmux.Root(path)
        if (path / "IDENTITY").exists():
            self.identity = (path / "IDENTITY").read_text()
            self.version = self.identity.partition(" ")[2]

    def scan(self):
        step("scan", self.root.path.name)
        if (self.root.path / "BROKEN").exists():
            raise docmux.DocmuxError("it is broken; mend it")
        return self.root.walk(docmux.Globs(["**/*.md"]))

    def load(self, path):
        step("load", f"{self.root.path.name}/{path}")
        return docmux.Document(self.root.read_text(path))


class Shelf(docmux.Source):
    """A member for each folder. One with a file called LAZY is indexed only on demand."""

    def __init__(self, settings):
        self.root = docmux.Root(settings.path)

    def scan(self):
        self._marks = self.root.walk(docmux.Globs(["*/IDENTITY"])).stamps
        return docmux.Listing()

    def load(self, path):
        raise AssertionError

    def members(self):
        return [
            docmux.Member(each.name, Files(each), [f"py{each.name}"], eager=not (each / "LAZY").exists())
            for each in sorted(self.root.path.iterdir())
        ]


class Rootless(docmux.Source):
    """It keeps one listing, and changes it in place."""

    def __init__(self, settings):
        self.file = settings.path / "a.md"
        self.listing = docmux.Listing()

    def scan(self):
        self.listing.stamps["a.md"] = self.file.read_text()
        return self.listing

    def load(self, path):
        return docmux.Document(self.file.read_text())


class Unpicklable(docmux.Source):
    def scan(self):
        return docmux.Listing({f"{number}.md": "" for number in range(510)})

    def load(self, path):
        class Local(docmux.Document):
            pass

        return Local(f"walrus{path[:-3]} " + "filler " * 400, parents=(each for each in ["Part"]))


def convert(conversion):
    step("convert", conversion.path)
    text = conversion.read_text(conversion.path)
    if text == "crash":
        import os

        os.abort()
    while text == "hang":
        pass
    for _ in range(8 if text == "plod" else 0):
        docmux.restart_clock()
        time.sleep(0.6)
    if text == "refuse":
        raise docmux.DocmuxError("it is not an outline; mend it")
    if text.startswith("verbatim "):
        return docmux.Document(text.removeprefix("verbatim "))
    if text.startswith("include "):
        text = conversion.read_text(text.split()[1])
    return docmux.Document(f"# Outline\n\n{text}\n", has_lines=False) if text else None


@docmux.hookimpl
def docmux_formats():
    return [
        docmux.Format("outline", [".otl"], convert),
        docmux.Format("slides", [".sld"], convert, needs=["absent_library"]),
    ]


@docmux.hookimpl
def docmux_source_types():
    return [
        docmux.SourceType("files", lambda settings: Files(settings.path)),
        docmux.SourceType("shelf", Shelf),
        docmux.SourceType("rootless", Rootless),
        docmux.SourceType("unpicklable", lambda settings: Unpicklable()),
    ]

"""A format and a fetcher, written against commit ac8bffb."""

import docmux


def convert(conversion):
    title, _, name = conversion.read_text(conversion.path).strip().partition(" shows ")
    docmux.restart_clock()
    return docmux.Document(f"# {title}\n\n{conversion.describe(name, 2, [])}", has_lines=False)


def fetch(remote, draft):
    draft.write("pot.shows", [b"Walrus shows kiln.fire"])
    draft.write("kiln.py", [b'def fire(cone=6):\n    """Heat it."""\n'])
    return docmux.Copy(draft.root, "memory", pinned=True)


class Shelf(docmux.Source):
    def __init__(self, settings):
        self.root = docmux.Root(settings.path)

    def scan(self):
        return docmux.Listing()

    def load(self, path):
        raise docmux.DocmuxError("none")

    def members(self):
        return [docmux.Member("jar", Jar(), ["pot"])]


class Jar(docmux.Source):
    version, identity = "3", "jar 3"

    def scan(self):
        return docmux.Listing({"lid.md": ""})

    def load(self, path):
        return docmux.Document("# Lid\n\nA narwhal turns it.\n")


@docmux.hookimpl
def docmux_formats():
    return [docmux.Format("shows", [".shows"], convert)]


@docmux.hookimpl
def docmux_fetchers():
    return [docmux.Fetcher("memory", lambda remote: remote.url.startswith("memory://"), fetch)]


@docmux.hookimpl
def docmux_source_types(formats, fetchers):
    return [docmux.SourceType("shelf", Shelf, unasked=lambda folder: None)]

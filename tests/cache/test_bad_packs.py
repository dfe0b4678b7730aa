"""A pack that cannot be made costs only the document at fault."""

import shutil

# A stamp that is not text fails only when its pack is saved.
BAD = """
import docmux

class Pages(docmux.Source):
    def scan(self):
        return docmux.Listing({"a.md": "", "b.md": "", "bad.md": b"", "c.md": "", "d.md": ""})
    def load(self, path):
        return docmux.Document("walrus")

@docmux.hookimpl
def docmux_source_types():
    return [docmux.SourceType("pages", lambda settings: Pages())]
"""


def test_one_document_that_fails_its_pack(project):
    project.plugin("bad", BAD)
    project.write({"e.md": "walrus"}, "other")
    config = [
        "--config",
        project.config([{"name": "docs", "type": "pages", "path": "."}, {"name": "other", "path": "other"}]),
    ]
    server = project.start(*config)
    assert sorted(server.found("walrus")) == list("abcde")
    assert "! bad.md: " in server.state() and "in memory" not in server.log
    assert len({pack.parent for pack in project.cache.glob("indexes/*/*.pack")}) == 2


def test_one_source_whose_entry_in_the_cache_is_unusable(project):
    project.write({"docs/a.md": "walrus", "other/b.md": "walrus"})
    docs, other = ({"name": name, "path": name} for name in ("docs", "other"))
    project.run("index", "--config", project.config([docs]))
    [entry] = {pack.parent for pack in project.cache.glob("indexes/*/*.pack")}
    shutil.rmtree(entry)
    entry.write_text("a file is in the way")
    server = project.gateway([docs, other])
    assert server.found("walrus") == ["b"] and "in memory" not in server.log
    assert "docs: folder, failed: " in server.state() and list(project.cache.glob("indexes/*/*.pack"))

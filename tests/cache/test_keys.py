"""Whatever decides how a document is indexed is in its source's key, and nothing else is."""

from dataclasses import replace

import pytest

from docmux import Format, Formats, Listing, Source, SourceSettings, SourceType, Weights, validate
from docmux.mounts.caching import cache_key
from docmux.mounts.scanning import SharedByMounts


class Plain(Source):
    def __init__(self, **attributes):
        vars(self).update(attributes)

    def scan(self):
        return Listing({}, [])

    def load(self, path):
        raise KeyError(path)


class Settings(SourceSettings):
    dialect: str = ""


KIND = SourceType("plain", Plain)
WIKI = Format("wiki", [".wiki"], str)


@pytest.fixture
def key(tmp_path):
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text("")

    def key(source=(), kind=KIND, prefix="", place="here", format=WIKI, **keys):
        settings = validate(Settings, {"name": "docs", "path": "."} | keys, {"folder": tmp_path})
        revision = SharedByMounts(Formats([format])).revision
        return cache_key(Plain(**dict(source)), kind, settings, prefix, place, revision)

    return key


def test_each_of_these_has_an_entry_of_its_own(key):
    keys = [
        key(),
        key(format=replace(WIKI, revision=7)),
        key(format=replace(WIKI, name="other")),
        key(format=replace(WIKI, needs=["a_library_that_is_not_installed"])),
        key(kind=replace(KIND, revision=7)),
        key(kind=replace(KIND, name="other")),
        key({"weights": Weights(title=2)}),
        key({"language": "de"}),
        key({"language": "de"}, language="fr"),
        key({"identity": "here"}),
        key({"identity": "there"}),
        key(prefix="kiln/"),
        key(place="there"),
        key(path="a.md"),
        key(path="b.md"),
        key(type="plain"),
        key(dialect="old"),
    ]
    assert len(set(keys)) == len(keys)


def test_these_share_one(key):
    assert key(name="other", description="Ours") == key()
    assert key({"identity": "kiln 1"}, place="there") == key({"identity": "kiln 1"})
    assert key(prefix="kiln/", dialect="old", path="a.md") == key(prefix="kiln/")

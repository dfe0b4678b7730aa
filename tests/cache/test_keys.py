"""Whatever decides how a document is indexed is in its source's key, and nothing else is."""

from dataclasses import replace

import pytest

from docmux import Format, Formats, Listing, Source, SourceSettings, SourceType, Weights, validate
from docmux.mounts.caching import cache_key, join_stamps, list_documents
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
        key(prefix="\udcff/"),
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


class Counted(Plain):
    scans = 0

    def scan(self):
        self.scans += 1
        return Listing({"a.md": "1:2"}, ["b.md is broken"])


@pytest.mark.parametrize(("identity", "stamp", "scans"), [("", "1:2", 2), ("kiln 1", "", 1)])
def test_only_an_immutable_listing_is_kept(tmp_path, identity, stamp, scans):
    source = Counted(identity=identity)
    (folder := tmp_path / "indexes/key").mkdir(parents=True)
    for _ in range(2):
        assert list_documents(source, "kiln/", folder) == Listing({"kiln/a.md": stamp}, ["b.md is broken"])
    assert source.scans == scans


def test_code_files_share_a_stamp_that_changes_with_any_of_them():
    def joined(stamps, version):
        listing = Listing(stamps | {"a.md": "own"}, [])
        stamp = join_stamps(listing, list(stamps), [version])
        assert listing.stamps == dict.fromkeys(stamps, stamp) | {"a.md": "own"}
        return stamp

    stamps = [
        joined({"a.py": a, name: b}, version)
        for a, name, b, version in ("1x11", "2x11", "1x21", "1y11", "1x12")
    ]
    assert len(set(stamps)) == len(stamps) and joined({}, "1") == ""

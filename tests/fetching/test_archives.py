"""Archives and single files."""

import bz2
import gzip
import hashlib
import io
import tarfile
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import DocmuxError, Draft, Formats, Remote
from docmux.fetching import archives
from fetched import files, tar

SDIST = {
    "kiln-1.0/README.md": "# Kiln",
    "kiln-1.0/docs/index.md": '# Guide\n\n--8<-- "samples/fire.py"\n',
    "kiln-1.0/samples/fire.py": "fire()",
    "kiln-1.0/setup.py": "raise SystemExit",
}


def zipped(content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in content.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.fixture
def offer(serve):
    return lambda data: (
        serve({"/get": (200, {"Content-Type": "application/octet-stream"}, data)}).url + "/get"
    )


@pytest.mark.parametrize("pack", [tar, zipped])
def test_an_archive_whole_in_part_or_only_its_documentation(offer, fetch, pack):
    url = offer(pack(SDIST | {"__MACOSX/kiln-1.0/._README.md": "junk"}))
    assert list(files(fetch(url))) == ["README.md", "docs/index.md", "samples/fire.py", "setup.py"]
    found = fetch(url, find_docs=True)
    assert (found.folder, found.pages) == ("docs", 1)
    assert list(files(found)) == ["README.md", "docs/index.md", "samples/fire.py"]
    for path in ("docs", "kiln-1.0/docs"):
        copy = fetch(url, path=path)
        assert (copy.root / copy.folder / "index.md").is_file()
    with pytest.raises(DocmuxError, match="did you mean 'docs'"):
        fetch(url, path="docz")


def test_bzip2_at_any_level(offer, fetch):
    data = bz2.compress(gzip.decompress(tar(SDIST)), compresslevel=1)
    assert "docs/index.md" in files(fetch(offer(data)))


def test_a_hash_is_checked_and_pins_the_copy(serve, fetch):
    data = tar(SDIST)
    site = serve(
        {"/k.tar.gz": (200, {"Content-Type": "application/x-tar", "Content-Encoding": "gzip"}, data)}
    )
    with pytest.raises(DocmuxError, match="hash"):
        fetch(f"{site.url}/k.tar.gz", sha256="0" * 64)
    for _ in range(2):
        assert fetch(f"{site.url}/k.tar.gz", sha256=hashlib.sha256(data).hexdigest()).pinned
    assert len(site.requests) == 2


def test_nothing_lands_outside_the_copy(offer, fetch, tmp_path):
    links = {
        "link": {"type": tarfile.SYMTYPE, "linkname": str(tmp_path)},
        "hard": {"type": tarfile.LNKTYPE, "linkname": "a.md"},
        "pipe": {"type": tarfile.FIFOTYPE},
    }
    names = ["a.md", "link/through.md", "../../../../../up.md", f"{tmp_path}/absolute.md", "a.md/below.md"]
    copy = fetch(offer(tar(links | dict.fromkeys(names, "# A"))))
    assert sorted(tmp_path.rglob("*.md")) == [copy.root / "a.md", copy.root / "link/through.md"]
    assert len(copy.problems) == 6 and not any(path.is_symlink() for path in tmp_path.rglob("*"))


def header_of(size, type=tarfile.REGTYPE):
    info = tarfile.TarInfo("big.md")
    info.size, info.type = size, type
    return gzip.compress(info.tobuf())


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (header_of(2**30 + 1), "limit of 1 GiB"),
        (header_of(2**32, tarfile.GNUTYPE_LONGNAME), "not a tar or zip archive"),
        (tar({"x" * 2**21 + ".md": "A"}), "not a tar or zip archive"),
        (zipped(dict.fromkeys("abcdef", "")), "or 5 files"),
        (tar(SDIST)[:150], "cut short"),
        (zipped(SDIST)[:-30], "cut short"),
        (b"%PDF-1.7", "is application/octet-stream, not a page"),
    ],
    ids=["size", "header", "long name", "count", "short tar", "short zip", "other"],
)
def test_what_cannot_be_unpacked_is_refused(offer, fetch, monkeypatch, data, error):
    monkeypatch.setattr(archives, "MAX_UNPACKED_FILES", 5)
    with pytest.raises(DocmuxError, match=error):
        fetch(offer(data))


STEPS = st.sampled_from(["..", ".", "", "a", "b.md", "C:", "\\", "..\\x", ".. ", "é", "x" * 300])
NAMES = st.lists(STEPS, min_size=1, max_size=4).map("/".join).filter(bool)


@settings(max_examples=150)
@given(st.lists(NAMES, max_size=5), st.sampled_from([tar, zipped]), st.none() | st.integers(0, 10_000))
def test_any_archive_gives_files_inside_or_a_named_error(names, pack, damage):
    data = bytearray(pack(dict.fromkeys(names, "text")))
    if damage is not None:
        data[damage % len(data)] ^= 0xFF
    with tempfile.TemporaryDirectory() as top:
        folder = Path(top, "1/2/3/4")
        folder.mkdir(parents=True)
        draft = Draft(folder, Formats(), None, {})
        with suppress(DocmuxError):
            archives.unpack(bytes(data), Remote("https://kiln.example/a"), draft)
        assert all(path.is_relative_to(draft.root) for path in Path(top).rglob("*") if not path.is_dir())


@pytest.mark.parametrize(
    ("name", "kept"), [("a.md", "a.md"), ("notes.txt", "notes.md"), ("1.2.json", "1.2.json")]
)
def test_one_file(serve, fetch, name, kept):
    site = serve({f"/x/{name}": "[a](b.md)"})
    for _ in range(2):
        copy = fetch(f"{site.url}/x/{name}")
        assert (copy.folder, files(copy)) == (kept, {kept: "[a](b.md)"})
    assert site.downloads == [f"/x/{name}"]

"""Which document an address names."""

import re
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import AnyUrl

from docmux import Addresses, Uri

# RFC 3986, with the letters that RFC 3987 adds.
LETTER = r"(?:[A-Za-z0-9._~!$&'*+,;=\xa0-\U0010ffff-]|%[0-9A-F]{2})"
URL = re.compile(rf"docs://{LETTER}*(?:/(?:{LETTER}|[:@])*)*#(?:{LETTER}|[:@/])+")
letters = st.one_of(
    st.sampled_from("..:@[]%#?\\|^ 1aA：？＠"), st.characters(codec="utf-8", exclude_characters="/\0")
)
names = st.text(letters, min_size=1, max_size=4).filter(lambda name: name not in (".", ".."))
paths = st.lists(names, min_size=1, max_size=3).map("/".join)


@settings(max_examples=300)
@given(st.sets(st.tuples(paths, st.sampled_from([".md", "..md", ".rst"])).map("".join), max_size=6), names)
def test_any_files_uri_is_a_url_that_reads_it(files, fragment):
    addresses = Addresses(files)
    for path in files:
        uri = str(Uri("docs", addresses.of_path[path], fragment))
        assert URL.fullmatch(uri)
        for normalised in (str(AnyUrl(uri)), urlsplit(uri).geturl()):
            parsed = Uri.parse(normalised)
            assert (addresses.find(parsed.address), parsed.fragment) == (path, fragment)


def test_spellings(project):
    server = project.docs(
        dict.fromkeys(["FAQ: setup.md", "[id].md", "@scope/x@1.md", "所有権.md"], "walrus\n")
    )
    assert sorted(server.found("walrus")) == ["%40scope/x@1", "%5Bid%5D", "FAQ%3A%20setup", "所有権"]
    for address in ("FAQ:%20setup", "[id]", "@scope/x@1", "%E6%89%80%E6%9C%89%E6%A8%A9"):
        assert server.read(f"docs://{address}") == "walrus\n"


SITE = Addresses(
    [
        "docs/config/server.md",
        "docs/02-guide/01-intro.md",
        "docs/en/faq.md",
        "docs/ja/faq.md",
        "ref/5.2.txt",
        "ref/models/index.rst",
        "api/page.html",
        "setup.md",
        "2024-01-news.md",
    ]
)


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("/config/server.html", "docs/config/server.md"),
        ("config/server/?tab=1", "docs/config/server.md"),
        ("/v5/config/server", "docs/config/server.md"),
        ("docs/guide/intro", "docs/02-guide/01-intro.md"),
        ("ref/5.2/", "ref/5.2.txt"),
        ("ref/models/index.html", "ref/models/index.rst"),
        ("api/page", "api/page.html"),
        ("/manual/setup", "setup.md"),
        ("SETUP", "setup.md"),
        ("/ja/faq", "docs/ja/faq.md"),
        ("/faq", None),
        ("/fr/server", None),
        ("ref/setup", None),
        ("../setup", None),
        ("docs/guide/03-intro", None),
        ("01-news", None),
    ],
)
def test_a_sites_own_link(link, path):
    assert SITE.find(link) == path


def test_a_relative_link_is_not_moved_to_another_folder():
    assert SITE.linked("config/server.md") is None
    assert SITE.linked("ref/models") == "ref/models/index.rst"

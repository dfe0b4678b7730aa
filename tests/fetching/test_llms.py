"""llms.txt and llms-full.txt."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmux import DocmuxError
from docmux_web.fulltext import split_pages
from docmux_web.listings import llms_links, read_llms
from docmux_web.page import Page
from fetched import files, html, moved

LIST = """# Kiln

> Fires pots. See [the forum](/forum).

## Docs

- [Firing](/d/fire.md): with [a note](/note)
- [Glaze (wet)](glaze)
- [Gone](gone.md)
- [All of it](llms-full.txt)

```
- [An example](/example)
```

## Optional

* More: [a list](more/llms.txt)
"""
PAGES = {"/d/fire.md": "# Fire", "/d/glaze": html("Glaze"), "/d/more/cool.md": "# Cool"}


@pytest.mark.parametrize("saved", [LIST, "\ufeff" + LIST.replace("\n", "\r\n"), LIST.replace("\n", "\r")])
def test_the_listed_pages_are_served_and_the_gaps_listed(serve, fetch, saved):
    site = serve(PAGES | {"/d/llms.txt": saved, "/d/more/llms.txt": "- [Cool](cool.md)\n- [Up](../llms.txt)"})
    copy = fetch(f"{site.url}/d/llms.txt")
    assert list(files(copy)) == ["fire.md", "glaze.html", "more/cool.md"]
    assert (copy.route, copy.problems) == ("llms.txt", ["gone.md: the server answers 404 Not Found"])
    assert not {"/forum", "/note", "/example", "/d/llms-full.txt"} & set(site.asked)


def test_a_site_is_asked_for_its_list_and_its_advice_is_kept(serve, fetch):
    listed = "# Kiln\n\nNever open it hot.\n\n## Docs\n\n- [Fire](fire.md)\n"
    site = serve(PAGES | {"/d/": html("Home", "glaze"), "/d/llms.txt": listed})
    assert files(fetch(f"{site.url}/d/")) == {
        "fire.md": "# Fire",
        "llms.md": "# Kiln\n\nNever open it hot.\n\n",
    }


@pytest.mark.parametrize(
    ("sent", "error"),
    [
        ((200, {"Content-Type": "text/html"}, html("Home", "glaze")), "a web page in place of that file"),
        ("<!DOCTYPE html><h1>Home</h1>", "a web page in place of that file"),
        ("# Kiln\n\n- [Gone](gone.md)\n", "no pages: gone.md: the server answers 404"),
        ("# Café\n\n- [Fire](fire.md)\n".encode("latin-1"), "is not UTF-8"),
        ((404, {}, ""), "404 Not Found; check the address"),
        ("", "is empty"),
    ],
)
def test_a_list_that_gives_nothing_fails_with_the_cause(serve, fetch, sent, error):
    with pytest.raises(DocmuxError, match=error):
        fetch(serve(PAGES | {"/d/llms.txt": sent}).url + "/d/llms.txt")


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("# {title}\nSource: https://kiln.example/guide/{name}\n\n{text}\n\n", "guide/"),
        ("# {title} (/guide/{name})\n\n{text}\n\n", "guide/"),
        ("---\nurl: /guide/{name}.md\n---\n# {title}\n\n{text}\n\n---\n\n", "guide/"),
        ("# {title}\n\n{text}\n\n", ""),
    ],
)
def test_the_full_text_is_split_and_not_crawled(serve, fetch, form, names):
    text = "- [A link](/linked)\n\n```sh\n# a comment\n```"
    whole = "".join(form.format(title=name.title(), name=name, text=text) for name in ("fire", "glaze"))
    site = serve({"/llms-full.txt": whole, "/llms.txt": "# Kiln\n\n- [Everything](llms-full.txt)\n"})
    for name in ("llms-full.txt", "llms.txt"):
        got = files(fetch(f"{site.url}/{name}"))
        assert list(got) == [f"{names}fire.md", f"{names}glaze.md"]
        assert all(page.endswith(f"{text}\n") and page.count("A link") == 1 for page in got.values())
    assert "/linked" not in site.asked


@pytest.mark.parametrize("name", ["/d/index.md", "/d/list.txt", "/d/1f3a"])
def test_a_list_may_redirect_to_another_name(serve, fetch, name):
    listed = "- [Fire](fire.md)\n- [Glaze](glaze)\n"
    site = serve(PAGES | {"/llms.txt": moved(name), name: listed, "/": html("Home")})
    assert sorted(files(fetch(f"{site.url}/llms.txt"))) == ["fire.md", "glaze.html"]
    assert sorted(files(fetch(site.url))) == ["d/fire.md", "d/glaze.html"]


def test_an_llms_txt_that_is_the_text_itself(serve, fetch):
    site = serve({"/llms.txt": "# Fire\n\n" + "Some words.\n" * 60 + "\n- [A link](/linked)\n"})
    assert list(files(fetch(f"{site.url}/llms.txt"))) == ["fire.md"] and site.asked == ["/llms.txt"]


LINKS = st.sampled_from(["- ", "[a]", "(b.md)", "(http://[x)", "(//h:x/)", "Source: /s\n", "url: /u\n"])
BLOCKS = st.sampled_from(["\n", "# T", "## ", "```", "---\n", "> "])
texts = st.lists(LINKS | BLOCKS | st.text("a#é[]()<>\t\0", max_size=4), max_size=30).map("".join)


@given(texts)
def test_any_text_gives_addresses_and_loses_no_words(text):
    page = read_llms(Page("https://kiln.example/llms.txt"), text)
    assert all(link.startswith(("https://", "http://")) and "#" not in link for link in page.links)
    joined = "".join(part.text for part in split_pages(text))
    assert list(filter(str.isalnum, joined)) == list(filter(str.isalnum, text))


@given(st.lists(st.text("ab_é/.%", min_size=1), min_size=1), st.sampled_from(["-", "*", "1."]))
def test_every_listed_link_is_found(links, mark):
    listed = "".join(f"{mark} [A `name`]({link}): see [this](other)\n" for link in links)
    assert llms_links(f"# Kiln\n\n> [Home](/)\n\n## Docs\n\n{listed}") == links

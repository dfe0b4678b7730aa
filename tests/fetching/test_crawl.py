"""Which pages of a site are fetched."""

import gzip

import pytest

from docmux import DocmuxError
from fetched import files, html, moved


def sitemap(*urls, tag="urlset"):
    return f"<?xml version='1.0'?><{tag}>{''.join(f'<url><loc> {url} </loc></url>' for url in urls)}</{tag}>"


def test_the_scope_is_the_start_pages_folder(serve, fetch):
    start = html("Intro", "b.html", "/docs/deep/c", "../blog/x.html", "/docs-old/y", "logo.png", "mailto:a@b")
    site = serve({"/docs/a.html": start, "/docs/b.html": html("B"), "/docs/deep/c": html("C")})
    copy = fetch(f"{site.url}/docs/a.html")
    assert (list(files(copy)), copy.route, copy.problems) == (
        ["a.html", "b.html", "deep/c.html"],
        "crawl",
        [],
    )
    assert not {"/blog/x.html", "/docs-old/y", "/docs/logo.png"} & set(site.asked)
    assert all(headers["User-Agent"].startswith("docmux/") for _, headers in site.requests)


@pytest.mark.parametrize(
    ("start", "pages", "expected"),
    [
        ("/docs/a/", {"/docs/a/": html("A", "../b/"), "/docs/b/": html("B")}, "a/index.html b/index.html"),
        ("/docs", {"/docs": html("A", "/docs/b", "/shop"), "/docs/b": html("B")}, "b.html index.html"),
        (
            "/docs/",
            {"/docs/": moved("/docs/start/a"), "/docs/start/a": html("A", "../b"), "/docs/b": html("B")},
            "b.html start/a.html",
        ),
    ],
)
def test_a_start_page_finds_its_siblings(serve, fetch, start, pages, expected):
    copy = fetch(serve(pages).url + start)
    assert (" ".join(files(copy)), copy.problems) == (expected, [])


@pytest.mark.parametrize("redirect", [moved("/v2/"), '<meta http-equiv="refresh" content="0; URL=/v2/">'])
def test_a_moved_scope_is_followed_and_said(serve, fetch, redirect):
    site = serve({"/old/": redirect, "/v2/": html("New", "b.html", "/v1/"), "/v2/b.html": html("B")})
    copy = fetch(f"{site.url}/old/")
    assert list(files(copy)) == ["b.html", "index.html"]
    assert copy.problems == [f"the address leads to {site.url}/v2/, so the pages under that were taken"]


def test_spellings_of_an_address_give_one_document(serve, fetch):
    links = [
        "a/",
        "a",
        "a/index.html",
        "a/?page=2",
        "a/#part",
        "./a/../a/",
        "%61/",
        "old",
        "copy",
        "index.html",
    ]
    site = serve({"/": html("Home", *links), "/a/": html("A"), "/old": moved("/a/"), "/copy": html("A")})
    copy = fetch(site.url)
    assert (list(files(copy)), copy.problems) == (["a/index.html", "index.html"], [])
    assert copy.urls[f"{site.url}/old"] == "a/index.html"


@pytest.mark.parametrize(("title", "count"), [(lambda path: path, 7), (lambda path: "The same", 2)])
def test_a_calendar_ends_at_the_limit(serve, fetch, title, count):
    site = serve({"/": html("Home", "n/"), "/robots.txt": "", "/llms.txt": (404, {}, "")})
    site.default = lambda request: html(title(request.path), "n/")
    copy = fetch(site.url, max_pages=7)
    assert len(files(copy)) == count and "limit of 7 pages; raise `max_pages`" in copy.problems[0]


def test_what_is_no_page_is_reported_as_what_it_is(serve, fetch):
    pages = {
        "/stub": '<html><meta http-equiv="refresh" content="0;url=real"><body>Moved</body></html>',
        "/script": "<html><title>Redirecting…</title><script>location.replace('real')</script></html>",
        "/soft": "<html><title>Page Not Found | Kiln</title><body><p>Sorry.</p></body></html>",
        "/shell": '<html><div id="app"></div><noscript>Turn on JavaScript</noscript><script src="a.js"></script>',
        "/away": moved("/../elsewhere", 301),
        "/errors": html("Handling not found errors"),
    }
    start = html("Home", *(name[1:] for name in pages), "dead", "vanished")
    site = serve({f"/d{name}": page for name, page in (pages | {"/": start, "/real": html("Real")}).items()})
    # This site's own page for what it lacks is in no language that a rule could know.
    site.pages["/d/vanished"] = site.pages["/d/llms.txt"] = html("Nichts da")
    copy = fetch(f"{site.url}/d/")
    assert list(files(copy)) == ["errors.html", "index.html", "real.html"]
    assert copy.problems == [
        f"stub: is only a redirect to {site.url}/d/real",
        f"script: is only a redirect to {site.url}/d/real",
        'soft: is a "not found" page, sent as if it were found',
        "shell: is an empty shell that needs JavaScript, which docmux never runs",
        f"away: is only a redirect to {site.url}/elsewhere",
        "dead: the server answers 404 Not Found",
        'vanished: is a "not found" page, sent as if it were found',
    ]
    assert "/elsewhere" not in site.asked


def test_a_site_that_is_only_a_shell_fails(serve, fetch):
    site = serve({"/": '<html><body><div id="app">Loading…</div><script src="a.js"></script></body></html>'})
    with pytest.raises(DocmuxError, match=r"no pages.*needs JavaScript"):
        fetch(site.url)


def test_robots_txt_is_obeyed(serve, fetch):
    rules = (
        "\ufeffUser-agent: *\r\nDisallow: /\r\n\r\nUser-agent: Docmux\r\nDisallow: /p\r\nAllow: /p/open$\r\n"
    )
    start = html("Home", "p/closed", "p/open", "via")
    site = serve({"/robots.txt": rules, "/": start, "/p/open": html("Open"), "/via": moved("/p/other")})
    copy = fetch(site.url)
    assert list(files(copy)) == ["index.html", "p/open.html"]
    assert "robots.txt forbids" in copy.problems[-1] and not {"/p/closed", "/p/other"} & set(site.asked)


@pytest.mark.parametrize(
    ("robots", "error"),
    [("User-agent: *\nDisallow: /", "forbids a crawl"), ((503, {}, ""), "cannot be read")],
)
def test_robots_txt_can_forbid_all(serve, fetch, robots, error):
    site = serve({"/robots.txt": robots, "/": html("Home", "a")})
    with pytest.raises(DocmuxError, match=error):
        fetch(site.url)
    assert site.asked[0] == "/" and set(site.asked[1:]) == {"/robots.txt"}


def test_a_sitemap_adds_pages_that_nothing_links_to(serve, fetch):
    site = serve({"/d/": html("Home", "a"), "/d/a": html("A"), "/d/x&y": html("Lone"), "/shop": html("Shop")})
    site.pages["/robots.txt"] = f"Sitemap: {site.url}/maps.xml"
    site.pages["/maps.xml"] = sitemap(f"{site.url}/map.xml.gz", f"{site.url}/maps.xml", tag="sitemapindex")
    listed = sitemap(f"{site.url}/d/x&amp;y", f"<![CDATA[{site.url}/shop]]>").encode()
    site.pages["/map.xml.gz"] = 200, {"Content-Type": "application/gzip"}, gzip.compress(listed)
    copy = fetch(f"{site.url}/d/")
    assert (list(files(copy)), copy.route) == (["a.html", "index.html", "x&y.html"], "sitemap")
    assert list(files(fetch(f"{site.url}/maps.xml"))) == ["d/x&y.html", "shop.html"]


def test_one_language_and_one_version(serve, fetch):
    site = serve({"/": html("Home", "a", "ja/a", "1.x/a", "id/a"), "/a": html("A"), "/1.x/a": html("Old")})
    site.pages |= {"/ja/a": html("あ", "b").replace("<html", '<html lang="ja-JP"'), "/id/a": html("Ids")}
    assert list(files(fetch(site.url))) == ["a.html", "id/a.html", "index.html"]


def test_a_pages_markdown_is_preferred(serve, fetch):
    def negotiated(request):
        if request.headers["Accept"].startswith("text/markdown"):
            return 200, {"Content-Type": "text/markdown", "Vary": "Accept"}, "# Asked"
        return 200, {"Vary": "Accept-Encoding, Accept"}, html("Asked", "plain")

    named = html("Named", head='<link rel="alternate" type="text/markdown" href="/raw/named.md">')
    site = serve({"/": html("Home", "a.html", "named", "asked"), "/a.html": html("A"), "/a.html.md": "# A"})
    site.pages |= {"/named": named, "/raw/named.md": "# Named", "/asked": negotiated, "/plain": html("Plain")}
    got = files(fetch(site.url))
    assert list(got) == ["a.md", "asked.md", "index.html", "named.md", "plain.html"]
    assert [got["a.md"], got["asked.md"], got["named.md"]] == ["# A", "# Asked", "# Named"]


def test_an_address_cannot_name_a_file_outside_the_copy(serve, fetch, tmp_path):
    links = ["..%2f..%2f..%2f..%2fout", "a%00b", "c%5c..%5cd", "x" * 400, "Case", "case"]
    site = serve({"/llms.txt": "".join(f"- [x]({link})\n" for link in links)})
    site.default = lambda request: html(request.path)
    copy = fetch(f"{site.url}/llms.txt")
    assert len({name.lower() for name in files(copy)}) == len(links)
    assert all(path.is_relative_to(copy.root) for path in tmp_path.rglob("*.html"))


def test_a_page_named_like_a_file_is_judged_by_its_content_type(serve, fetch):
    named = ["next.config.js", "package.json", "robots.txt", "sitemap.xml", "favicon.ico"]
    real = {
        "/d/app.js": (200, {"Content-Type": "text/javascript"}, "<!-- old -->run()"),
        "/d/all.zip": (200, {"Content-Type": "application/zip", "Content-Length": 2**40}, ""),
        "/d/source.txt": "Plain",
        "/d/mislabelled.py": "print()",
    }
    site = serve({f"/d/{name}": (200, {"Content-Type": "text/html"}, html(name)) for name in named} | real)
    site.pages["/d/"] = html("Home", *named, *real, "gone.js")
    copy = fetch(f"{site.url}/d/")
    assert sorted(files(copy).values()) == sorted([site.pages["/d/"], *map(html, named)])
    assert copy.problems == ["gone.js: the server answers 404 Not Found"]


@pytest.mark.parametrize("name", ["/rules", "/static/rules.txt"])
def test_robots_txt_may_redirect(serve, fetch, name):
    site = serve({"/robots.txt": moved(name, 301), name: "User-agent: *\nDisallow: /p"})
    site.pages |= {"/": html("Home", "p"), "/p": html("Private")}
    assert list(files(fetch(site.url))) == ["index.html"] and "/p" not in site.asked


def test_robots_txt_that_leads_where_the_rules_refuse_forbids_a_crawl(serve, fetch):
    site = serve({"/robots.txt": moved(serve().url + "/robots.txt"), "/": html("Home")})
    with pytest.raises(DocmuxError, match=r"robots\.txt cannot be read.*you did not name it"):
        fetch(site.url)


def test_every_sitemap_is_read_in_every_form(serve, fetch):
    site = serve({"/": html("Home")} | {f"/{name}": html(name) for name in "abcdefg"})
    url = site.url
    maps = {
        "/one.xml": sitemap(f"{url}/a"),
        "/two.txt": f"\ufeff{url}/b\r\n\r\n{url}/c\r\n",
        "/three": (200, {"Content-Type": "application/gzip"}, gzip.compress(f"{url}/d".encode())),
        "/rss": f"<rss><channel><item><link>{url}/e</link></item></channel></rss>",
        "/atom": f'<feed><link rel="self" href="{url}/atom"/><entry><link href="{url}/f"/></entry></feed>',
        "/missing.xml": (404, {}, ""),
    }
    site.pages |= maps | {"/sitemap.xml": sitemap(f"{url}/g")}
    site.pages["/robots.txt"] = "".join(f"Sitemap: {url}{name}\n" for name in maps)
    copy = fetch(url)
    assert list(files(copy)) == [f"{name}.html" for name in [*"abcdefg", "index"]]
    assert copy.problems == ["missing.xml: the server answers 404 Not Found"]
    assert list(files(fetch(f"{url}/two.txt"))) == ["b.html", "c.html"]

"""A refresh never loses pages unasked, and what failed is said until it is mended."""

import itertools
import shutil

import pytest

from docmux import DocmuxError, Remote
from docmux_web import crawl, reader
from fetched import files, html, moved
from support import eventually

NAMES = "abcdefghijklmnopqrst"
IDS = itertools.count()
DOWN = html("Down for maintenance")


def pages(word="Old", names=NAMES):
    listed = {"/llms.txt": "".join(f"- [x]({name})\n" for name in names)}
    return listed | {f"/{name}": html(f"{word} {name}") for name in names}


def stamped(request):
    return html("Down", body=f"We cannot show {request.path} now. Request f{next(IDS)}e.")


@pytest.mark.parametrize(
    ("page", "names"),
    [(DOWN, NAMES), (stamped, NAMES), (moved("/down"), NAMES), (DOWN, "abc"), (moved("/down"), "abcdefgh")],
    ids=["all", "with an id", "redirected", "a few", "many redirected"],
)
def test_one_page_sent_for_many_fails_the_refresh(serve, fetch, fetchers, page, names):
    site = serve(pages() | {"/down": DOWN})
    good = files(fetch(url := f"{site.url}/llms.txt"))
    site.pages |= {f"/{name}": page for name in names}
    with pytest.raises(
        DocmuxError, match=rf"{len(names)} of its pages are now one and the same.*sync --force"
    ):
        fetch(url)
    assert files(fetchers.cached(Remote(url))) == good


def test_one_page_sent_for_all_at_the_first_fetch_is_said(serve, fetch):
    site = serve(pages() | {f"/{name}": DOWN for name in NAMES})
    assert fetch(f"{site.url}/llms.txt").problems == ["a: is also what 19 other addresses give"]


def test_a_start_page_that_leads_nowhere_fails_the_refresh(serve, fetch):
    site = serve({"/d/": html("Home", "a", "b"), "/d/a": html("A"), "/d/b": html("B")})
    fetch(f"{site.url}/d/")
    site.pages, site.default = {}, DOWN
    with pytest.raises(DocmuxError, match="would lose 2 of its 3 pages"):
        fetch(f"{site.url}/d/")


def test_a_file_that_shrinks_to_a_notice_fails_the_refresh(serve, fetch):
    site = serve({"/a.md": "# Kiln\n\n" + "Some words. " * 100})
    fetch(f"{site.url}/a.md")
    site.pages["/a.md"] = "Down for maintenance"
    with pytest.raises(DocmuxError, match="would lose 1 of its 1 page;"):
        fetch(f"{site.url}/a.md")


def test_a_repository_may_move_its_pages_but_not_lose_most(repository, fetch):
    repository.commit({f"docs/{name}.md": name for name in "abcd"})
    fetch(repository.url)
    shutil.rmtree(repository.path / "docs")
    repository.commit({f"docs/new/{name}.md": name for name in "abc"})
    assert fetch(repository.url).pages == 3
    shutil.rmtree(repository.path / "docs")
    repository.commit({"docs/moved.md": "They have moved."})
    with pytest.raises(DocmuxError, match="would lose 2 of its 3 pages"):
        fetch(repository.url)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (moved("/a"), "redirects more than"),
        ((200, {"Content-Length": reader.MAX_FILE_BYTES + 1}, ""), "over the limit of 50 MiB"),
        ((403, {}, ""), "403 Forbidden"),
        ((451, {}, ""), "451"),
        ((200, {"Content-Type": "text/plain"}, b"caf\xe9"), "not UTF-8"),
        ("", "is empty"),
    ],
    ids=["loop", "size", "403", "451", "bytes", "empty"],
)
def test_a_failed_page_keeps_its_text_and_is_tried_again(serve, fetch, fault, cause):
    site = serve(pages())
    fetch(url := f"{site.url}/llms.txt")
    site.pages = pages("New") | {"/a": fault}
    copy = fetch(url)
    [problem] = copy.problems
    assert cause in problem and problem.endswith("its last copy is kept")
    assert (files(copy)["a.html"], files(copy)["b.html"]) == (html("Old a"), html("New b"))
    site.pages = pages("New")
    copy = fetch(url, refresh=3600)
    assert (files(copy)["a.html"], copy.problems) == (html("New a"), [])
    site.requests.clear()
    assert fetch(url, refresh=3600) == copy and site.requests == []


@pytest.mark.parametrize(
    ("fault", "again"),
    [
        (moved("/a"), True),
        ((403, {}, ""), True),
        ((404, {}, ""), False),
        (moved("http://127.0.0.1:1/"), False),
    ],
)
def test_a_page_that_never_came_is_tried_again_if_that_may_help(serve, fetch, fault, again):
    site = serve(pages() | {"/a": fault})
    fetch(url := f"{site.url}/llms.txt")
    site.pages = pages()
    assert ("a.html" in files(fetch(url, refresh=3600))) == again


def test_a_crawl_has_a_deadline(serve, fetch, monkeypatch):
    monkeypatch.setattr(crawl, "MAX_SECONDS", 0)
    with pytest.raises(DocmuxError, match="took over the limit"):
        fetch(serve(pages()).url + "/llms.txt")


def test_a_failure_is_said_by_every_process_until_it_is_mended(project, serve):
    site = serve({"/llms.txt": (404, {}, "")})
    project.config([{"name": "site", "url": f"{site.url}/llms.txt", "refresh": "0s"}], "docmux.yaml")
    project.run("sync", status=1)
    assert "404 Not Found" in project.run("check", status=1).stdout
    server = project.start()
    assert "404 Not Found" in server.state()

    site.pages = pages()
    project.run("sync")
    eventually(lambda: "20 documents, ready" in server.state())
    site.pages = pages("New", "ab")
    said = "it would lose 18 of its 20 pages; try again later, or accept that with `docmux sync --force`"
    assert f"kept the last copy: {said}" in project.run("sync", status=1).stdout
    assert f"! serving the last copy, as the refresh failed: {said}" in project.run("check").stdout
    eventually(lambda: said in server.state())
    assert said in project.start().state()

    project.run("sync", "--force")
    assert project.run("check").stdout == "site: site, fetched just now, 2 documents, ready\n"
    eventually(lambda: server.state() == "site: site, fetched just now, 2 documents, ready")


def test_force_fetches_a_tag_that_moved(project, repository):
    repository.commit({"docs/a.md": "Old"}, tag="v1")
    config = ["--config", project.config([{"name": "lib", "url": f"{repository.url}#v1"}])]
    project.run("sync", *config)
    repository.git("tag", "--delete", "v1")
    project.run("sync", *config)
    assert "unknown tag" in project.run("sync", "--force", *config, status=1).stdout
    repository.commit({"docs/a.md": "New"}, tag="v1")
    assert project.run("read", "lib://docs/a", *config).stdout == "Old"
    project.run("sync", *config)
    assert project.run("read", "lib://docs/a", *config).stdout == "New"

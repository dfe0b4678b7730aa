"""Whatever goes wrong, the last good copy serves, whole."""

import errno
import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from docmux import DocmuxError, Remote
from fetched import files, html


def edition(word, names):
    return {"/llms.txt": "".join(f"- [x]({name}.md)\n" for name in names)} | {
        f"/{name}.md": f"# {word} {name}" for name in names
    }


def stamps(copy):
    return {path.name: path.stat().st_ctime_ns for path in copy.root.rglob("*")}


def test_a_refresh_downloads_and_touches_only_what_changed(serve, fetch):
    site = serve(
        {"/": html("Home", "a", "b"), "/a": html("A"), "/a.md": "# A", "/b": html("B"), "/robots.txt": "#"}
    )
    before = stamps(fetch(site.url))
    site.downloads.clear()
    assert stamps(fetch(site.url)) == before and site.downloads == []
    site.pages["/b"] = html("New")
    after = stamps(fetch(site.url))
    assert [name for name in after if after[name] != before[name]] == ["b.html"] and site.downloads == ["/b"]
    del site.pages["/a.md"]
    assert files(fetch(site.url))["a.html"] == html("A")


def test_a_fresh_copy_is_not_asked_for_again(serve, fetch):
    site = serve({"/a.md": "# A"})
    copy = fetch(f"{site.url}/a.md", refresh=60)
    assert fetch(f"{site.url}/a.md", refresh=60) == copy and len(site.requests) == 1
    shutil.rmtree(copy.root)
    assert files(fetch(f"{site.url}/a.md", refresh=60)) == {"a.md": "# A"}


@pytest.mark.parametrize(
    "faults",
    [
        {"/llms.txt": (500, {}, "")},
        {"/llms.txt": "<html><h1>Log in</h1></html>"},
        {"/b.md": None},
        {"/b.md": (401, {}, "")},
        {"/b.md": (404, {}, ""), "/c.md": (404, {}, "")},
    ],
)
def test_a_failed_or_partial_refresh_keeps_the_last_copy(serve, fetch, fetchers, faults):
    site = serve(edition("Old", "abc"))
    good = files(fetch(url := f"{site.url}/llms.txt"))
    site.pages = edition("New", "abc") | faults
    with pytest.raises(DocmuxError):
        fetch(url)
    assert files(fetchers.cached(Remote(url))) == good


def test_one_failing_page_among_many_keeps_only_its_own_last_copy(serve, fetch):
    site = serve(edition("Old", "abcdefghijkl"))
    fetch(url := f"{site.url}/llms.txt")
    site.pages = edition("New", "abcdefghijkl") | {"/a.md": (500, {}, ""), "/b.md": (404, {}, "")}
    for _ in range(2):
        copy = fetch(url)
        assert list(files(copy).values())[:2] == ["# Old a", "# New c"]
        assert copy.problems[0] == "a.md: the server answers 500 Internal Server Error; its last copy is kept"


def test_a_server_that_goes_down_ends_the_fetch(serve, fetch):
    site = serve({"/llms.txt": edition("", range(500))["/llms.txt"]})
    site.default = None
    with pytest.raises(DocmuxError, match="12 pages in a row failed"):
        fetch(f"{site.url}/llms.txt")
    assert len(set(site.asked)) < 50


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_stopped_at_any_step_it_leaves_one_whole_copy(serve, fetch, fetchers, monkeypatch, fault):
    site = serve()
    url, editions = f"{site.url}/llms.txt", [edition("Old", ["a", "b/c"]), edition("New", ["a", "d/e"])]
    wholes = [{name[1:]: text for name, text in each.items() if name[-1] == "d"} for each in editions]
    outcomes = []
    for last in itertools.count():
        site.pages = editions[0]
        fetch(url)
        site.pages, steps = editions[1], itertools.count()

        def stopping(real, steps=steps, last=last):
            def step(*arguments, **options):
                if next(steps) >= last:
                    raise fault
                return real(*arguments, **options)

            return step

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt, DocmuxError):
            for name in ("rename", "replace", "unlink", "rmdir", "write_bytes"):
                patch.setattr(Path, name, stopping(getattr(Path, name)))
            fetch(url)
            break
        outcomes.append(wholes.index(files(fetchers.cached(Remote(url)))))
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


def test_two_at_once_fetch_once(serve, fetch):
    site = serve(edition("Old", "abc"))
    with ThreadPoolExecutor() as pool:
        copies = list(pool.map(lambda url: fetch(url, refresh=60), [f"{site.url}/llms.txt"] * 3))
    assert copies[0] == copies[1] == copies[2] and len(site.requests) == 4


def test_a_cache_that_came_with_a_repository_cannot_lead_to_the_users_files(serve, fetch, fetchers, tmp_path):
    url = serve(edition("Old", "a")).url + "/llms.txt"
    root = fetch(url).root
    root.rename(tmp_path / "private")
    root.symlink_to(tmp_path / "private")
    assert fetchers.cached(Remote(url)) is None
    with pytest.raises(DocmuxError, match="holds a link"):
        fetch(url)

"""A reader sees the old copy or the new one, never a mix."""

import threading

from support import eventually

HELD = """
import pathlib, time, docmux

def convert(conversion):
    text = conversion.read_text(conversion.path)
    pathlib.Path("converting").touch()
    while pathlib.Path("hold").exists():
        time.sleep(0.05)
    return docmux.Document(text)

@docmux.hookimpl
def docmux_formats():
    return [docmux.Format("held", [".held.md"], convert)]
"""


def test_a_search_during_a_refresh_sees_one_copy(project, repository, fetch):
    project.plugin("held", HELD)
    repository.commit({"docs/gone.md": "kiln old", "docs/kept.held.md": "kiln old"})
    project.config([{"name": "lib", "url": repository.url, "path": "docs"}], "docmux.yaml")
    fetch(repository.url, path="docs")
    server = project.start()
    assert sorted(server.found("kiln")) == ["gone", "kept.held"]

    project.write({"hold": ""})
    (project.path / "converting").unlink()
    (repository.path / "docs/gone.md").unlink()
    repository.commit({"docs/come.md": "kiln new", "docs/kept.held.md": "kiln new"})
    fetch(repository.url, path="docs")
    assert server.read("lib://come") == "kiln new"
    eventually((project.path / "converting").exists)
    assert sorted(server.found("old")) == ["gone", "kept.held"]
    (project.path / "hold").unlink()
    assert sorted(eventually(lambda: server.found("new"))) == ["come", "kept.held"]


def test_searches_never_mix_editions_while_they_change(project, serve, fetch):
    def edition(word):
        names = [f"{word}{n}" if n % 2 else f"p{n}" for n in range(30)]
        listed = {"/llms.txt": "".join(f"- [x]({name}.md)\n" for name in names)}
        return listed | {f"/{name}.md": f"kiln {word} {name}" for name in names}

    words = ["walrus", "beluga", "narwhal", "dugong"]
    site = serve(edition(words[0]))
    project.config([{"name": "site", "url": (url := f"{site.url}/llms.txt")}], "docmux.yaml")
    fetch(url)
    server = project.start()
    for word in words[1:]:
        site.pages = edition(word)
        refresh = threading.Thread(target=fetch, args=[url])
        refresh.start()

        def is_new(word=word):
            reply = server.call("search_all", query="kiln", limit=50)
            [seen] = [each for each in words if each in reply]
            assert reply.count("site://") == 30
            return seen == word

        eventually(is_new)
        refresh.join()

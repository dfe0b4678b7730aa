"""Repositories, through the real `git`."""

import shutil

import pytest

from docmux import DocmuxError, Remote
from docmux.fetching.layout import docs_folder
from docmux_git import program
from docmux_git.addresses import is_repository, split_address
from fetched import files
from support import write


def test_refs(repository, fetch, fetchers):
    first = repository.commit({"docs/a.md": "One"})
    repository.commit({"docs/a.md": "Two"}, tag="kiln@1.2.3")
    repository.commit({"docs/a.md": "Three"})
    assert fetchers.tags(Remote(repository.url)) == ["kiln@1.2.3"]
    refs = {"": ("Three", "main"), "kiln@1.2.3": ("Two", "kiln@1.2.3"), first: ("One", first[:12])}
    for ref, expected in refs.items():
        copy = fetch(repository.url, ref=ref)
        assert (files(copy)["docs/a.md"], copy.ref, copy.pinned) == (*expected, bool(ref))
    with pytest.raises(DocmuxError, match=r"unknown tag or branch 'kiln@1.2.4'; did you mean 'kiln@1.2.3'"):
        fetch(repository.url, ref="kiln@1.2.4")
    last = repository.commit({"docs/a.md": "Four"})
    assert (files(copy := fetch(repository.url)), copy.commit) == ({"docs/a.md": "Four"}, last)


@pytest.mark.parametrize(
    "end", ["#v1.0", "#tag=v1.0", "@v1.0", "@v1.0#egg=kiln&subdirectory=docs", "#v1.0:docs"]
)
def test_a_ref_in_the_address(repository, fetch, end):
    repository.commit({"docs/a.md": "One"}, tag="v1.0")
    repository.commit({"docs/a.md": "Two"})
    copy = fetch(repository.url + end)
    assert (files(copy), copy.ref) == ({"docs/a.md": "One"}, "v1.0")
    with pytest.raises(DocmuxError, match="unknown tag or branch 'v2"):
        fetch(repository.url + end.replace("v1", "v2"))


def test_a_fragment_of_a_forges_page_may_be_a_heading(repository, fetch, tmp_path):
    repository.commit({"docs/a.md": "One"}, tag="first")
    page = "https://github.com/acme/kiln"
    write(tmp_path, {"gitconfig": f'[url "{repository.url}"]\ninsteadOf = {page}\n'})
    copies = [fetch(f"{page}#{fragment}") for fragment in ("first", "readme", "usage")]
    assert [(each.ref, len(each.problems)) for each in copies] == [("first", 0), ("main", 0), ("main", 1)]
    with pytest.raises(DocmuxError, match="unknown tag or branch 'v2'"):
        fetch(f"{page}#v2")


@pytest.mark.parametrize(("theirs", "default"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_the_remote_decides_the_hash(repository, fetch, monkeypatch, theirs, default):
    shutil.rmtree(repository.path / ".git")
    repository.git("init", f"--object-format={theirs}")
    commit = repository.commit({"docs/a.md": "One"})
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    assert fetch(repository.url).commit == commit


def test_an_old_git_is_told_the_least_version(fetch, monkeypatch, tmp_path):
    (write(tmp_path / "bin", {"git": "#!/bin/sh\necho git version 2.25.1\n"}) / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    with pytest.raises(DocmuxError, match=r"takes git 2\.29 or later, and this is git 2\.25"):
        fetch((tmp_path / "kiln.git").as_uri())


@pytest.mark.parametrize("kind", ["submodule", "link to the folder pages"])
def test_documentation_in_a_submodule_or_behind_a_link_is_reported(repository, fetch, kind):
    if kind != "submodule":
        (repository.path / "docs").symlink_to("pages")
    commit = repository.commit({"README.md": "Kiln", "pages/a.md": "A"})
    if kind == "submodule":
        for path in ("docs", "vendor/zlib"):
            repository.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
        repository.git("commit", "--message=Submodules")
    said = f"docs: left out, as it is a {kind}"
    [problem] = fetch(repository.url).problems
    assert problem.startswith(said)
    for keys in ({"path": "docs"}, {"path": "docs/en"}, {"find_docs": True}):
        with pytest.raises(DocmuxError, match=said):
            fetch(repository.url, **keys)


def test_a_remote_that_trickles_is_given_up(fetch, monkeypatch, tmp_path):
    script = """#!/bin/sh
case "$*" in *--heads*) while :; do printf . >&2; sleep 0.05; done;; esac
"""
    (write(tmp_path / "bin", {"git": script}) / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setattr(program, "STALL_SECONDS", 0.7)
    with pytest.raises(DocmuxError, match="too slow"):
        fetch((tmp_path / "kiln.git").as_uri())


def test_only_the_documentation_and_what_it_includes_is_sent(repository, fetch, monkeypatch, tmp_path):
    page = (
        "{* ../../docs_src/a.py hl[1] *}\n\n--8<--\nsnippets/b.md\n--8<--\n\n::: kiln.fire\n\n![](big.png)\n"
    )
    wanted = {"README.md": "", "docs/en/docs/a.md": page, "docs_src/a.py": "a()", "src/kiln/fire.py": ""}
    wanted |= {"snippets/b.md": "{!snippets/c.txt!}", "snippets/c.txt": "c"}
    others = ["docs/ja/docs/a.md", "docs_src/unused.py", "src/other.py", "notes/a.md", "docs/en/docs/big.png"]
    repository.commit(wanted | {name: name.encode() * 100 for name in others})
    monkeypatch.setenv("GIT_TRACE_PACKET", str(tmp_path / "trace"))
    copy = fetch(repository.url)
    assert (copy.folder, files(copy)) == ("docs/en/docs", wanted)
    trace = (tmp_path / "trace").read_text()
    assert "filter blob:none" in trace and "deepen 1" in trace
    assert not any(repository.git("rev-parse", f"HEAD:{name}") in trace for name in others)


def test_links_submodules_and_large_files_take_no_effect(repository, fetch, tmp_path):
    write(tmp_path, {"secret.md": "Secret"})
    docs = write(repository.path / "docs", {"big.md": "version https://git-lfs.github.com/spec/v1\noid 1\n"})
    (docs / "index.md").symlink_to("../intro.md")
    (docs / "leak.md").symlink_to(tmp_path / "secret.md")
    commit = repository.commit({"intro.md": "Intro"})
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{commit},docs/sub.md")
    repository.git("commit", "--message=Submodule")
    copy = fetch(repository.url, path="docs")
    assert files(copy) == {"docs/index.md": "Intro"}
    assert [each.partition(":")[0] for each in copy.problems] == [
        "docs/sub.md",
        "docs/leak.md",
        "docs/big.md",
    ]


def test_nothing_is_taken_as_an_option(repository, fetch, tmp_path):
    repository.commit({"docs/a.md": "A"})
    command = f"--upload-pack=touch {tmp_path}/ran"
    for url, ref in ((repository.url, command), (command, "main"), (f"ext::touch {tmp_path}/ran", "main")):
        with pytest.raises(DocmuxError):
            fetch(url, ref=ref)
    assert not (tmp_path / "ran").exists()


def test_a_forges_page_and_the_users_own_rewrite(repository, fetch, tmp_path):
    repository.commit({"guide/deep/a.md": "A", "docs/b.md": "B"})
    repository.git("branch", "release/2")
    write(tmp_path, {"gitconfig": f'[url "{repository.url}"]\ninsteadOf = https://github.com/acme/kiln\n'})
    copy = fetch("https://github.com/acme/kiln/tree/release/2/guide/deep", trusted=False)
    assert (copy.ref, copy.folder, list(files(copy))) == ("release/2", "guide/deep", ["guide/deep/a.md"])


def test_a_remote_that_asks_for_a_password_or_stalls(serve, fetch, monkeypatch):
    site = serve()
    site.default = 401, {"WWW-Authenticate": "Basic"}, ""
    for credentials in ("", "ann:hunter2@"):
        with pytest.raises(DocmuxError, match=r"git says: .*git ls-remote") as error:
            fetch(f"{site.url.replace('//', '//' + credentials)}/kiln.git")
        assert "hunter2" not in str(error.value)
    monkeypatch.setattr(program, "STALL_SECONDS", 0.3)
    site.default = lambda _: site.stopped.wait() and None
    with pytest.raises(DocmuxError, match="sent nothing for the limit"):
        fetch(f"{site.url}/kiln.git")


def test_the_limit_on_a_download(repository, fetch, monkeypatch):
    repository.commit({"docs/a.md": "A"})
    monkeypatch.setattr(program, "MAX_DOWNLOAD_BYTES", 1_000)
    with pytest.raises(DocmuxError, match="limit of 200 MiB"):
        fetch(repository.url)


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("git+https://h.example/a", ("https://h.example/a", "")),
        ("git@h.example:a/b", ("git@h.example:a/b", "")),
        ("https://h.example/a.git/", ("https://h.example/a.git/", "")),
        ("https://github.com/a/b#readme", ("https://github.com/a/b", "")),
        ("https://gitlab.com/a/b/c/-/tree/v1/docs?ref_type=tags", ("https://gitlab.com/a/b/c", "v1/docs")),
        ("https://codeberg.org/a/b/src/branch/main/docs/", ("https://codeberg.org/a/b", "main/docs")),
        ("https://github.com/a/b/archive/v1.zip", None),
        ("https://gitlab.com/a/b/-/raw/main/a.md", None),
        ("https://a.github.io/b/c", None),
    ],
)
def test_which_addresses_are_repositories(url, parts):
    assert (split_address(url) if is_repository(Remote(url)) else None) == parts


@pytest.mark.parametrize(
    ("tree", "near", "folder"),
    [
        ("docs/en/docs docs/ja/docs docs/zh-hant/docs", "", "docs/en/docs"),
        (
            "website/docs website/versioned_docs/version-1 website/i18n/ja/docs website/blog",
            "",
            "website/docs",
        ),
        ("docs/v1 docs/v2 docs/v10", "", "docs/v10"),
        ("site/content/docs site/content/blog", "", "site/content/docs"),
        ("doc/source doc/source/conf.py", "", "doc/source"),
        ("guide/src guide/book.toml tests/book/src tests/book/book.toml", "", "guide"),
        ("src book.toml", "", ""),
        ("docs packages/a/docs packages/b/docs", "packages/b", "packages/b/docs"),
        ("docs packages/a/docs packages/b/docs", "b", "packages/b/docs"),
        ("packages/a/docs packages/docs/content", "packages/b", "packages/docs/content"),
        ("packages/a/docs", "packages/b", None),
        ("docs/README.md examples/a/docs node_modules/a/docs", "", None),
    ],
)
def test_finding_the_documentation(tree, near, folder):
    names = tree.split()
    paths = [name for name in names if "." in name]
    paths += [f"{name}/{page}.md" for name in names if "." not in name for page in "ab"]
    assert docs_folder(paths, near) == folder


def test_translations_beside_the_originals_are_left_out(repository, fetch):
    kept = dict.fromkeys(["docs/a.md", "docs/b.md", "docs/i18n/formats.md", "docs/id/formats.md"], "")
    repository.commit(
        kept | dict.fromkeys(["docs/a.fr.md", "docs/pt-BR/a.md", "docs/versioned_docs/1/a.md"], "")
    )
    assert files(fetch(repository.url)) == kept

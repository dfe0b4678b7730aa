"""Each case is a source of its own: its documents, and for each query the documents expected first."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import book

FILLER = "Other words stand here to give the text some length. " * 20
CASES = {
    "identifiers": (
        {"a": "Call `flush_page_cache`.", "b": "Flush the page, then cache it."},
        {"flush_page_cache": "a", "page cache": {"a", "b"}},
    ),
    "exact": (
        {"a": "# Signing in\n\nCall `open_session`.", "b": "# Sessions\n\nOpen a session. An open session."},
        {"open_session": "a"},
    ),
    "parts": (
        {"a": "Use `Pool::try_acquire` or `pool.maxIdle`.", "b": "Try to acquire the pool's HTTPServer."},
        {
            "try_acquire": "a",
            "Pool::try_acquire": "a",
            "max idle": {"a"},
            "maxidle": {"a"},
            "http server": {"b"},
        },
    ),
    "flags": (
        {"a": "Pass `--no-cache`.", "b": "There is no cache."},
        dict.fromkeys(
            ["--no-cache", '"--no-cache"', '"--no-cache', "'--no-cache'", "`--no-cache`", "no-cache"], "a"
        ),
    ),
    "versions": (
        {"a": "`@acme/ui 3.10.2`", "b": "acme ui 3.2.10"},
        {"@acme/ui": "a", "3.10.2": "a", "3.2.10": "b"},
    ),
    "symbols": (
        {
            "p": "# C bindings",
            "q": "# C++ bindings",
            "r": "# C# bindings",
            "s": "# The `?` operator",
            "t": "# Operator",
        },
        {"C++": "q", "c#": "r", "C bindings": "p", "? operator": "s"},
    ),
    "keywords": ({"x": "# `while let`", "b": "Let it run for a while."}, {"while let": "x"}),
    "fillers": ({"x": "Use `if let` here.", "b": "Let it be, if so."}, {"if let": "x", "if": {"x", "b"}}),
    "absent": (
        {"a": "# Retries\n\nSet the backoff to 2 s.", "b": "How do I do it?"},
        {"how do I tune retries backoff quickly": {"a"}},
    ),
    "fuzzy": (
        {"a": "mount the volume 8080", "b": "count " * 10},
        {"mount": {"a"}, "volmue": {"a"}, "ovlume": {"a"}, "bolume": {"a"}, "olume": {"a"}, "8081": set()},
    ),
    "phrases": (
        {"a": "The lock file is read first.", "b": "Lock the door and file the key, lock, lock."},
        {'"lock file"': {"a"}, "“lock file” key": {"a"}, '"file lock"': set(), '"door"': {"b"}},
    ),
    "accents": (
        {"a": "A naïve résumé of the ﬁle.", "b": "Cafe"},
        {"naive resume": {"a"}, "café": {"b"}, "file": {"a"}},
    ),
    "japanese": (
        {"a": "所有\n権とスライス", "b": "サーバーのﾏｯﾁｶﾞｰﾄﾞ", "c": "ｒｕｓｔｆｍｔを使う"},
        {
            "所有権": {"a"},
            '"所有権"': {"a"},
            "すらいす": {"a"},
            "サーバ": {"b"},
            "マッチガード": {"b"},
            "rustfmt": {"c"},
        },
    ),
    "scripts": (
        {"a": "İndirme İzmir", "b": "ΟΔΟΣ", "c": "การติดตั้งโปรแกรม"},
        {"İzmir": {"a"}, "indirme": {"a"}, "ΟΔΟΣ": {"b"}, "οδος": {"b"}, "ติดตั้ง": {"c"}},
    ),
    "hidden": (
        {"a": "<!-- walrus -->\nSee [the text](https://example.org/narwhal).\n\n<div>inside</div>"},
        {"walrus": set(), "narwhal": set(), "text": {"a"}, "inside": {"a"}},
    ),
    "evidence": (
        {
            "changelog": "# Versions\n\nMended proxy support.",
            "links": "# Pages\n\n- [Proxy support](a.md)",
            "z": "# Network\n\nThere is proxy support.",
        },
        {"proxy support": "z"},
    ),
    "proximity": (
        {"a": "One dead end, and one letter queue.", "b": "An end, and a dead letter queue."},
        {"dead letter": "b"},
    ),
    "cjk": ({"a": "借用規則はRustの中心です", "b": "请先获取锁再写入", "c": "설정을 저장합니다"}, {}),
    "table": (
        {
            "a": "# Options\n\n| Name | Use |\n|---|---|\n"
            + "".join(
                f"| opt{n} | {'adds jitter' if n == 250 else 'does a plain thing'} |\n" for n in range(300)
            )
        },
        {},
    ),
    "passage": (
        {"a": f"# Pools\n\nA pool is a set. {FILLER}\n\nThe pool timeout is 30 seconds. {FILLER}"},
        {},
    ),
    # In each of these the wrong page has the words as often, is no longer, and comes first by name.
    "heading": (
        {"a": "# Kiln\n\n## Some notes\n\nglaze", "z": "# Kiln\n\n## Some glaze\n\nnotes"},
        {"glaze firing": "z"},
    ),
    "title": (
        {"a": "---\ntitle: Kiln\n---\nglaze", "z": "---\ntitle: Glaze\n---\nkiln"},
        {"glaze": "z"},
    ),
    "path": (
        {"a/kiln": "---\ntitle: Page\n---\nglaze", "z/glaze": "---\ntitle: Page\n---\nkiln"},
        {"glaze": "z/glaze"},
    ),
    "document": (
        {
            "a": "## One\n\nglaze\n\n## Two\n\nclay",
            "z": "## One\n\nglaze\n\n## Two\n\nkiln",
            **{f"k{n}": f"kiln {FILLER}" for n in range(3)},
        },
        {"glaze kiln": "z"},
    ),
    "starts": (
        {
            "a": "Kubernetes and WebSockets.",
            "b": "Use authentication.",
            "c": "Authors destruct.",
            "d": "Destructuring a tuple.",
            "e": "A cube.",
        },
        {
            "kube": {"a"},
            "websock": {"a"},
            "auth*": {"b", "c"},
            "destruct": {"c", "d"},
            "install kube on some server now": {"a"},
        },
    ),
    "compounds": (
        {
            "a": "The roll-out is slow.",
            "b": "Call the webhook.",
            "c": "Each name space.",
            "d": "A namespace.",
        },
        {
            "rollout": {"a"},
            "web hook": {"b"},
            "web-hook": {"b"},
            "namespace": {"c", "d"},
            "name space": {"c", "d"},
        },
    ),
    "marks": (
        {"a": "Η ασφάλεια.", "b": "Ещё раз.", "c": "كَتَبَ الولد", "d": "שָׁלוֹם", "e": "Tiếng Việt"},
        {"ασφαλεια": {"a"}, "еще": {"b"}, "كتب": {"c"}, "שלום": {"d"}, '"tieng viet"': {"e"}},
    ),
    "damping": (
        dict.fromkeys(("releases/5.2", "a/changelog", "z/exchange-logs"), "---\ntitle: Page\n---\nproxy"),
        {"proxy": "z/exchange-logs"},
    ),
    "front": (
        {
            "a": "---\naliases: [k8s]\n---\nClusters.",
            "b": "---\nsearch: false\n---\nClusters.",
            "c": "---\nsearch_exclude: true\n---\nClusters.",
            "d": "---\nsearch:\n  exclude: true\n---\nClusters.",
            "e": "---\nsearch:\n  boost: 2\n---\nClusters.",
        },
        {"k8s": {"a"}, "clusters": {"a", "e"}},
    ),
    "big": ({f"p{n}": "# Timeouts\n\ntimeout timeout" for n in range(600)}, {}),
    "small": ({"only": f"{FILLER} timeout", "other": "nothing"}, {"timeout": {"only"}}),
}


@pytest.fixture(scope="module")
def server(shared):
    for name, (files, _) in CASES.items():
        shared.write({f"{path}.md": text for path, text in files.items()}, name)
    shared.write({"a.md": "Las configuraciones."}, "es")
    shared.write({"a.md": "La sécurité.", "b.md": "Un element."}, "fr")
    shared.write(book({"a.md": "Die Häuser."}, toml='[book]\nlanguage = "de-DE"'), "de")
    sources = [{"name": name, "path": name} for name in [*CASES, "de"]]
    return shared.gateway(
        [*sources, *({"name": code, "path": code, "language": code} for code in ("es", "fr"))],
        search={"wait_seconds": 45},
    )


@pytest.mark.parametrize(
    ("source", "query", "expected"),
    [(name, *each) for name, (_, queries) in CASES.items() for each in queries.items()],
    ids=lambda value: value if isinstance(value, str) else "only",
)
def test_the_right_document_is_found(server, source, query, expected):
    """A string is the document expected first, and a set is all that may be found."""
    found = server.found(query, source=source)
    assert (set(found) if isinstance(expected, set) else found[0]) == expected


@pytest.mark.parametrize(("query", "document"), [("借用", "a"), ("Rust", "a"), ("锁", "b"), ("설정", "c")])
def test_words_inside_sentences_without_spaces(server, query, document):
    assert server.found(query, source="cjk") == [document]
    assert f"**{query}**" in server.call("search", query=query, source="cjk")


def test_a_correction_is_stated(server):
    assert server.call("search_all", query="volmue", source="fuzzy").startswith(
        "Corrected 'volmue' to 'volume'.\n1. "
    )
    assert "Corrected" not in server.call("search_all", query="mounting", source="fuzzy")


def test_words_are_stemmed_in_the_sources_language(server):
    for source, query in [
        ("es", "configuración"),
        ("de", "Haus"),
        ("fr", '"la securite"'),
        ("fr", "sécurités"),
    ]:
        assert server.call("search_all", query=query, source=source).startswith(f"1. {source}://a")


def test_marks_may_be_typed_where_the_page_has_none(server):
    assert server.found('"un élément"', source="fr") == ["b"]


def test_a_page_left_out_of_search_can_be_read(server):
    assert server.read("front://b") == "Clusters."


def test_a_small_source_gains_nothing_from_its_size(server):
    """The word is rare in it, and all over the other."""
    found = server.search("timeout", source="small,big", limit=50)
    assert len(found) == 50 and all(uri.startswith("big://") for uri in found)


def test_the_snippet_is_the_row_or_sentence_that_answers(server):
    assert "\n   ...opt250 | adds jitter ;" in server.call("search_all", query="jitter", source="table")
    assert "\n   ...The pool timeout is 30 seconds." in server.call(
        "search_all", query="pool timeout", source="passage"
    )


def test_scores_do_not_depend_on_how_files_are_split_among_sources(project):
    files = {
        f"p{n}.md": f"{'common' if n < 30 else 'plain'} {'rare' if n % 13 == 0 else 'text'}"
        for n in range(40)
    }
    project.write(files, "all")
    project.write(dict(list(files.items())[:30]), "one")
    project.write(dict(list(files.items())[30:]), "two")
    server = project.gateway([{"name": name, "path": name} for name in ("all", "one", "two")])
    whole, split = (
        re.findall(r"- (p\d+)\.md.*score (\S+)", server.call("search", query="common rare", source=each))
        for each in ("all", "one,two")
    )
    assert whole == split and len(whole) == 10


def test_a_page_gains_nothing_from_being_among_longer_ones(project):
    project.write({"once.md": "The valve is shut now.", **{f"{n}.md": FILLER for n in range(9)}}, "long")
    project.write({"twice.md": "The valve is a valve.", **{f"{n}.md": "Brief." for n in range(9)}}, "short")
    server = project.gateway([{"name": name, "path": name} for name in ("long", "short")])
    assert re.findall(r"://(\w+)", server.call("search_all", query="valve"))[:2] == ["twice", "once"]


@settings(max_examples=150)
@given(
    st.text(max_size=30)
    | st.lists(
        st.sampled_from(
            ['"', "*", "std::vec", "don't", "AND", "(", "借", "İ", "ー", "x" * 200, " ", "\u200b", "a"]
        )
    ).map("".join)
)
def test_no_query_is_a_crash(server, query):
    result = server.ask("call_tool", "search", {"query": query, "source": "flags,cjk,symbols"})
    assert not result.is_error or re.match("the query is (blank|over)", result.content[0].text)


def test_a_long_document_does_not_crowd_the_others_out(project):
    files = {"long.md": "".join(f"## Valve {n}\n\nThe valve.\n\n" for n in range(400))}
    files |= {f"{name}.md": f"{FILLER} A valve." for name in "abc"}
    assert project.docs(files).found("valve") == ["long", "a", "b", "c"]


def test_a_page_that_has_the_words_in_different_sections_is_not_missed(project):
    words = ["walrus", "narwhal", "beluga"]
    files = {f"p{n}.md": words[n % 3] for n in range(60)}
    files["all.md"] = "".join(f"## Part\n\nThe {word}.\n\n" for word in words)
    assert project.docs(files).found(" ".join(words))[0] == "all"


def test_words_in_a_row_count_in_sources_of_each_language(project):
    files = {"a.md": "One dead end, and one letter queue.", "b.md": "An end, and a dead letter queue."}
    sources = [
        {"name": code, "path": str(project.write(files, code)), "language": code} for code in ("en", "de")
    ]
    assert set(project.gateway(sources).search("dead letter")[:2]) == {"en://b#document", "de://b#document"}

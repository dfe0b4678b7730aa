"""Landing on the right section, and saying so when there is none."""

import json

import pytest

from support import book, uris

FILLER = "Other words stand here to give the text some length. " * 30
SOURCES = {
    "api": {
        "guide.md": "# Streaming with Client.stream\n\n"
        + "Call `Client.stream`, as `kiln.Client.stream`. " * 5,
        "ref.md": f"## `kiln.Client.stream`\n\n<a id='kiln.Session.stream'></a>\n\nOpens. {FILLER}",
        "case.md": "## `kiln.request`\n\nThe current one.\n\n## `kiln.Request`\n\nIts class.",
        "bare.md": "## `kiln.Options.cooling`\n\n```py\ncooling: int\n```",
        "cool.md": "## Cooling\n\nLet it rest overnight.",
        "code.md": "# Glazing\n\nDo this:\n\n```py\nfor pot in pots:\n    glaze(pot)\n```\n\n"
        + "And then dry. " * 30,
    },
    "words": {
        "a.md": "# Attributes\n\nUse docstrings on an attribute.",
        "b.md": "# Locks\n\nA lock is unchanged by a bump.",
        "c.md": "# Hosts\n\nError: host (name) is not allowed.",
        "d.md": "# Modes\n\n## Turbo\n\n## Quiet\n\nIt hums.",
        "e.md": "".join(f"## Part {n}\n\nwalrus\n\n" for n in range(5)),
        "f.md": "# Timeouts\n\nSet `deadline_seconds` on the client.",
        "g.md": "# Slow starts\n\nA request can be slow to stop.",
        "h.md": "# Zebras\n\nQuagga stripes.",
        **{f"file{n}.md": "Open the file." for n in range(10)},
    },
    "express": {"a.md": f"# Middleware\n\nFor error handling, call next. {FILLER}"},
    "vite": {"a.md": "# Error handling\n\nError handling in plugins.", "b.md": "# Bundles\n\nChunks."},
    "copies": {
        **{f"versioned_docs/version-{n}/x.md": f"# Mocks\n\nReset mocks. In {n}." for n in range(1, 41)},
        **{f"v{n}/long.md": "".join(f"## S{part}\n\nnarwhal\n\n" for part in range(6)) for n in (29, 30)},
        "versioned_docs/version-2/gone.md": f"# Gone\n\nReset the timers. {FILLER}",
        **{f"chapters/{n}/intro.md": f"# Intro\n\nwalrus {n}" for n in (1, 2)},
    },
}


@pytest.fixture(scope="module")
def server(shared):
    for name, files in SOURCES.items():
        shared.write(files, name)
    return shared.gateway([{"name": name, "path": name} for name in SOURCES], search={"wait_seconds": 45})


def ask(server, query, source="words", **more):
    return server.call("search_all", query=query, source=source, **more)


def test_other_wordings_are_ranked_with_the_query_and_a_wrong_one_does_not_sink_it(server):
    question = "stop a slow request"
    assert uris(ask(server, question)) == ["words://g#slow-starts"]
    for also in (
        ["timeouts", "deadline_seconds"],
        '["timeouts", "client deadline_seconds", "quagga zebras"]',
    ):
        reply = ask(server, question, also=also)
        assert uris(reply)[0] == "words://f#timeouts" and "deadline_seconds on the client" in reply
    assert "words://f#timeouts" in uris(ask(server, question, also="timeouts, please"))
    assert ask(server, question, also=["", question]).startswith("1. words://g")
    assert "also: " in server.error("search_all", query="x", also=list("abcde"))


def test_the_command_takes_other_wordings(server, shared):
    done = shared.run("search", "hang", "--also", "timeouts", "--json", "--config", "config.yaml")
    assert json.loads(done.stdout)["hits"][0]["uri"] == "words://f#timeouts"


def test_the_command_gives_advice_that_works_at_a_terminal(server, shared):
    said = shared.run("search", "zzqqxx", "--config", shared.path / "config.yaml").stdout
    assert "other words in --also" in said and "list_sources" not in said


def test_agents_are_asked_for_other_wordings_and_reminded_only_after_a_weak_result(server):
    tool = server.tools()["search_all"]
    for text in (
        server.client.instructions,
        tool.description,
        tool.input_schema["properties"]["also"]["description"],
    ):
        assert "likely heading" in text
    assert "`also`" in ask(server, "open the quagga bump lock").splitlines()[-1]
    assert "`also`" not in ask(server, "open the quagga bump lock", also="stripes")
    assert "`also`" not in ask(server, "quagga stripes")


@pytest.mark.parametrize(
    ("name", "uri"),
    [
        *(
            (each, "ref#kilnclientstream")
            for each in ("kiln.Client.stream", "Client.stream", "`Client.stream()`")
        ),
        ("kiln.Session.stream", "ref#kilnclientstream"),
        ("kiln.request", "case#kilnrequest"),
        ("kiln.Request", "case#kilnrequest-1"),
    ],
)
def test_a_name_gets_its_definition_first(server, name, uri):
    assert ask(server, name, "api").startswith(f"1. api://{uri} ")


def test_prose_comes_before_an_entry_with_no_text_unless_that_is_named(server):
    assert uris(ask(server, "how does the cooling work", "api"))[0] == "api://cool#cooling"
    assert uris(ask(server, "options cooling", "api"))[0] == "api://bare#kilnoptionscooling"


def test_a_definition_is_shown_from_its_start_and_a_short_first_hit_whole(server):
    assert ask(server, "Client.stream", "api").splitlines()[2].startswith("   Opens.")
    reply = ask(server, "glaze", "api")
    assert "\n   for pot in pots:\n       glaze(pot)\n" in reply and reply.count("And then dry.") == 30


@pytest.mark.parametrize(
    "name", ["use_attribute_docstrings", "useAttributeLock", "--lock-file", "attribute.lock()"]
)
def test_a_name_that_no_page_has_is_said_first(server, name):
    assert f"{name.removesuffix('()')!r} occurs nowhere" in ask(server, name).splitlines()[0]
    assert ask(server, "attribute docstrings", also=name).startswith(
        f"{name.removesuffix('()')!r} occurs nowhere"
    )


def test_a_name_that_a_page_has_is_not(server):
    assert ask(server, "deadline_seconds").startswith("1. words://f")


def test_hits_with_only_the_common_words_are_said_to_be(server):
    first = ask(server, "open file quagga bump hums").splitlines()[0]
    assert first.startswith("The hits match only the query's more common words; the first lacks '")


def test_a_pasted_error_finds_its_page_but_a_bare_phrase_stays_strict(server):
    reply = ask(server, 'Error: host ("a.example") is not allowed')
    assert (
        reply.startswith("The quoted part 'a.example' was not found") and uris(reply)[0] == "words://c#hosts"
    )
    assert ask(server, '"host is allowed"').startswith("No results")


@pytest.mark.parametrize("word", ["mock", "onchange", "dump"])
def test_a_real_word_is_left_alone_and_said_to_be_absent(server, word):
    assert ask(server, word).startswith(f"No results for {word!r}. {word!r} occurs nowhere")


def test_a_heading_with_no_text_is_found(server):
    assert uris(ask(server, "turbo")) == ["words://d#turbo"]
    assert server.call("search", query="turbo").startswith("No results")


def test_one_document_fills_the_list_only_when_no_other_can(server):
    assert len(uris(ask(server, "walrus", limit=10))) == 5
    assert sum("://e#" in uri for uri in uris(ask(server, "walrus file", limit=10))) == 2


def test_a_source_that_the_query_names_comes_first_or_is_said_to_have_nothing(server):
    both = "vite,express"
    assert uris(ask(server, "error handling", both))[0] == "vite://a#error-handling"
    assert ask(server, "express error handling", both).startswith("1. express://a")
    assert ask(server, "express chunks", both).startswith("'express' has nothing on this.")


def test_copies_are_shown_once_and_the_newest(server):
    assert uris(ask(server, "reset mocks", "copies")) == [
        "copies://versioned_docs/version-40/x#mocks",
        "copies://versioned_docs/version-2/gone#gone",
    ]
    assert len(uris(ask(server, "walrus", "copies"))) == 2
    assert sorted(uris(ask(server, "narwhal", "copies"))) == [
        f"copies://v30/long#s{part}" for part in range(6)
    ]
    assert uris(ask(server, "mocks", "copies/versioned_docs/version-7")) == [
        "copies://versioned_docs/version-7/x#mocks"
    ]


def test_the_stand_ins_find_parts_of_words(project):
    project.write(book({"a.md": "Run it on Kubernetes."}), "book")
    project.write({"docs/a.md": "Run it on Kubernetes."}, "tree")
    [found] = project.start("mdbook", env={"MDBOOK_ROOT_PATH": "book"}).json("search_content", query="kube")[
        "results"
    ]
    assert found["matches"][0]["position"] == len("Run it on ")
    assert "**Kubernetes**" in project.start("acdc", "-c", "tree").call("search", query="kube")

"""The keys of a source with a `url`, and how `add` edits a config."""

import json

import pytest

from docmux import DocmuxError, Remote, load_yaml, url_refusal
from docmux.config.editing import with_source
from docmux.config.sources import bare_entry, declare
from docmux.config.urls import with_secrets

ENTRY = {"name": "no", "url": "https://h.example/a?b=c#d", "ref": "1.10"}
LINE = "{name: 'no', url: 'https://h.example/a?b=c#d', ref: '1.10'}"


@pytest.mark.parametrize(
    "edited",
    [
        "«sources:\n  - LINE\n»",
        "# Ours\ntools: all«\nsources:\n  - LINE\n»",
        "sources: # none yet«\n  - LINE»\ntools: all\n",
        "sources:\n- name: a # first\n  include: [x]«\n- LINE»\n\n# Tools\ntools: all\n",
        "\ufeffsources:\r\n    - {name: é}  # 😀«\r\n    - LINE»\r\n",
        "sources:\n  - name: a\n    description: |\n      Text«\n  - LINE»\n\ntools: all",
        "tools: all\r\nsources:\n  - {name: a}«\r\n  - LINE»\nwatch: poll\r\n",
        "sources:\r  - {name: a}«\r  - LINE»\rwatch: poll\r",
        "server:\n  sources: x\nsources: [«LINE»] # empty\n",
        "sources: [\n  {name: a},«LINE» # last\n]\n",
        "---\nsources:\n  - &a {name: a}\n  - <<: *a«\n  - LINE»\n...\n",
    ],
)
def test_an_edit_adds_only_its_own_line(edited):
    before, added, after = edited.replace("»", "«").split("«")
    assert with_source(before + after, ENTRY) == before + added.replace("LINE", LINE) + after


@pytest.mark.parametrize("config", [{}, {"tools": "all"}, {"sources": [{"name": "a"}], "tools": "all"}])
def test_json_stays_json(config):
    edited = with_source(json.dumps(config, indent=2), ENTRY)
    assert json.loads(edited) == config | {"sources": [*config.get("sources", []), ENTRY]}


def test_a_layout_that_cannot_be_edited_is_refused():
    with pytest.raises(DocmuxError, match="by hand"):
        with_source("<<: {sources: [{name: a}]}\n", ENTRY)


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("url: x, refresh: 24", "refresh: should be a time with its unit"),
        ("url: x, path: a/../../b", "path: with a `url`"),
        ("url: x, path: ..", "path: with a `url`"),
        (r"url: x, path: '..\a\b'", "path: with a `url`"),
        ("url: x, max_page: 5", "did you mean 'max_pages'"),
        ("url: x, headers: {Authorization: hunter2}", "must come from a variable"),
        ("path: ., ref: v1", "ref: is for a source with a `url`"),
    ],
)
def test_mistakes(plugins, keys, error):
    with pytest.raises(DocmuxError, match=error) as raised:
        declare([load_yaml(f"{{name: a, {keys}}}".encode())], plugins.source_types(), {})
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(("path", "inside"), [("./docs/", "docs"), ("/a\\b", "a/b"), (".", ""), (None, "")])
def test_keys_become_a_remote(plugins, path, inside):
    keys = {"ref": "v1", "max_pages": 7, "headers": {"X-Key": "${KEY}"}}
    entry = {"name": "a", "url": " x ", "path": path, "refresh": "1h 30m", "exclude": "old"} | keys
    [declared] = declare([entry], plugins.source_types(), {})
    assert declared.remote == Remote("x", path=inside, refresh=5400, **keys)


def test_variables_fill_only_a_named_configs_headers(monkeypatch):
    remote = Remote("x", headers={"X-Key": "Bearer ${KILN_KEY}"})
    monkeypatch.setenv("KILN_KEY", "hunter2\n")
    assert with_secrets(remote, trusted=True) == Remote("x", headers={"X-Key": "Bearer hunter2"})
    assert with_secrets(Remote("x"), trusted=False) == Remote("x")
    with pytest.raises(DocmuxError, match="cannot send your variables"):
        with_secrets(remote, trusted=False)
    for spoil in (
        lambda: monkeypatch.setenv("KILN_KEY", "a\nHost: b"),
        lambda: monkeypatch.delenv("KILN_KEY"),
    ):
        spoil()
        with pytest.raises(DocmuxError, match="KILN_KEY is not set, or is not one line"):
            with_secrets(remote, trusted=True)


def test_which_addresses_a_found_config_may_name(tmp_path):
    for folder in ("app/own/.git", "app/plain", "app-2/.git"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "app/link").symlink_to("../app-2")
    app = (tmp_path / "app").as_uri()
    allowed = ["https://h.example/a", "git@h.example:a", f"{app}/own", f"{app}/own/", f"{app}/own#v1#x"]
    refused = [
        f"{app}-2",
        f"{app}/link",
        f"{app}/plain",
        f"{app}/plain/../own",
        f"git+{app}/own",
        "own",
        f"{app}-2#/..",
    ]
    context = {"confined": True, "folder": tmp_path / "app"}
    assert [url for url in allowed + refused if url_refusal(url, context)] == refused
    assert not any(url_refusal(url, {}) for url in refused)


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/Kiln/tree/main/docs",
        "git@h.example:acme/kiln.git",
        "https://ann:secret@docs.kiln.example:8443/en/latest/",
        "https://kiln.example/docs/getting-started?key=secret",
        "https://ann:se/cret@kiln.example/",
        "https://www.kiln.example/llms-full.txt",
        "https://acme.github.io/kiln/index.html",
        "http://127.0.0.1:8000/kiln.tar.gz",
    ],
)
def test_the_name_of_a_bare_url(url):
    assert bare_entry(url) == {"name": "kiln", "url": url}

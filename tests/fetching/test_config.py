"""The keys of a source with a `url`, and how `add` edits a config."""

import json

import pytest

from docmux import DocmuxError, load_yaml
from docmux.config.editing import with_source
from docmux.config.sources import bare_entry, declare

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
        ("url: x, max_page: 5", "did you mean 'max_pages'"),
        ("url: x, headers: {Authorization: hunter2}", "must come from a variable"),
        ("path: ., ref: v1", "ref: is for a source with a `url`"),
    ],
)
def test_mistakes(plugins, keys, error):
    with pytest.raises(DocmuxError, match=error) as raised:
        declare([load_yaml(f"{{name: a, {keys}}}".encode())], plugins.source_types(), {})
    assert "hunter2" not in str(raised.value)


def test_keys_become_a_remote(plugins):
    entry = {"name": "a", "url": "x", "path": "./docs/", "refresh": "1h 30m", "exclude": "old"}
    [declared] = declare([entry], plugins.source_types(), {})
    assert (declared.remote.path, declared.remote.refresh) == ("docs", 5400)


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

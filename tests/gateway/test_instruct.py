"""`register --instruct` changes only its own lines."""

import pytest

from docmux import DocmuxError
from docmux.cli.instructions import END, NOTE, START, add_note


def test_the_note_goes_to_the_top_of_the_repository_once(project):
    app = project.write({".git/HEAD": "", "src/a.md": ""}, "app")
    for client in ("claude", "claude", "codex"):
        assert "now says when to ask" in project.run("register", client, "--instruct", cwd=app / "src").stderr
    assert (app / "CLAUDE.md").read_text() == (app / "AGENTS.md").read_text() == f"{NOTE}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Mine", f"Mine\n\n{NOTE}\n"),
        ("Mine é\n", f"Mine é\n\n{NOTE}\n"),
        (f"Above\n{START} \nold\n{END}\nBelow", f"Above\n{NOTE}\nBelow"),
        (f"\ufeff{START}\nold\n{END}", f"\ufeff{NOTE}"),
        (f"It says `{START}`.\n", f"It says `{START}`.\n\n{NOTE}\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_other_byte_stays(tmp_path, before, after, newline):
    newline = newline if "\n" in before else "\n"
    (tmp_path / "AGENTS.md").write_bytes(before.replace("\n", newline).encode())
    assert add_note("codex", tmp_path).read_bytes() == after.replace("\n", newline).encode()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (f"{START}\nMine".encode(), "must have one line"),
        (f"{END}\nMine\n{START}".encode(), "must have one line"),
        ("Mine".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(tmp_path, data, said):
    (tmp_path / "AGENTS.md").write_bytes(data)
    with pytest.raises(DocmuxError, match=said):
        add_note("codex", tmp_path)
    assert (tmp_path / "AGENTS.md").read_bytes() == data


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Mine\n")
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert add_note("claude", tmp_path).is_symlink() and NOTE in (tmp_path / "AGENTS.md").read_text()


def test_a_second_run_changes_nothing_whatever_ends_the_lines(tmp_path):
    (tmp_path / "AGENTS.md").write_bytes(b"Mine\r")
    assert add_note("codex", tmp_path).read_bytes() == add_note("codex", tmp_path).read_bytes()


def test_the_note_names_no_tool_that_the_entry_leaves_out(project):
    app = project.write({".git/HEAD": "", "few.yaml": "tools: gateway"}, "app")
    for flags, is_listed in [([], True), (["--tools", "gateway"], False), (["--config", "few.yaml"], False)]:
        project.run("register", "claude", "--instruct", *flags, cwd=app)
        note = (app / "CLAUDE.md").read_text()
        assert "search_all" in note and ("package_changes" in note) == is_listed

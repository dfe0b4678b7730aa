"""`register --instruct`: a note in the file that an agent reads first. Agents ignore a tool that nothing points to."""

import re
from pathlib import Path

from docmux.cli.clients import NAME
from docmux.cli.files import edit_file
from docmux.errors import DocmuxError

FILES = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "cursor": "AGENTS.md", "vscode": "AGENTS.md"}
START, END = "<!-- docmux: start -->", "<!-- docmux: end -->"
_UPGRADES = "- `package_changes` before or after an upgrade, for the lines of this project that break.\n"
NOTE = f"""{START}
## Documentation

The MCP server `{NAME}` (docmux) knows this project's docs, and its dependencies at their installed versions.
Ask it before you rely on memory, search the web or grep a dependency's files:

- `search_all` for a signature, an option, a default, a deprecation, or an error message as it was printed.
- `read_uri` with a name, such as `package.Class.method`, for all of its text; add `view="code"` for its source.
{_UPGRADES}{END}"""
GATEWAY_NOTE = NOTE.replace(_UPGRADES, "")
"""For a server that lists only the three main tools."""

# An editor may have put a byte-order mark before the first mark, or spaces after either.
_MARKS = re.compile(rf"(?m)(?:^|(?<=\A\xef\xbb\xbf))(?:{START}|{END})(?=[ \t]*\r?$)".encode())


def add_note(client: str, folder: Path, note: str = NOTE) -> Path:
    """Add the note, or replace an earlier one, and leave every other byte as it is. Gives the file."""
    file = _file_for(folder, FILES[client])
    edit_file(file, lambda text: _with_note(text, note.encode(), file))
    return file


def _file_for(folder: Path, name: str) -> Path:
    """The nearest file of that name in the repository, or else a new one at its top."""
    folders = [folder, *folder.parents]
    top = next((each for each in folders if (each / ".git").exists()), folder)
    files = [each / name for each in folders if each.is_relative_to(top)]
    return next(filter(Path.exists, files), top / name)


def _with_note(text: bytes, note: bytes, file: Path) -> bytes:
    if b"\0" in text:
        raise DocmuxError(f"{file} is not UTF-8 (it may be UTF-16); save it as UTF-8, and run this again")
    newline = b"\r\n" if b"\r" in text else b"\n"
    note = note.replace(b"\n", newline)
    marks = list(_MARKS.finditer(text))
    if not marks:
        gap = b"" if not text.strip() else newline if text.endswith(b"\n") else newline * 2
        return text + gap + note + newline
    if [each[0].decode() for each in marks] != [START, END]:
        raise DocmuxError(f"{file} must have one line `{START}` and then one `{END}`, or neither; mend it")
    return text[: marks[0].start()] + note + text[marks[1].end() :]

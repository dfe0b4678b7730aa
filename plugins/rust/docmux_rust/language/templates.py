"""Macros that make items under the names that they are given, as `status_codes! { (200, OK); }` does.

The names in a call are set into the text of the macro's rule. No macro that this leads to is followed.
"""

import re
from collections.abc import Iterator

MAX_SIZE = 100_000

_NAMES_AN_ITEM = re.compile(r"\bpub (?:\w+ )*(?:fn|const|static|struct|enum|type) \$\w")
_ATTRIBUTES = re.compile(r"\$\(\s*#\[[^\]]*\]\s*\)\s*[*+?]|\$\([,;]\)[*?]")
_REPEATED = re.compile(r"\$\((.*)\)\s*[,;]?\s*[*+]", re.S)
_TOKEN = re.compile(r"\$(\w+)\s*:\s*(\w+)|\w+|\S")
_FRAGMENT = r"""(?>(?:"(?>(?:[^"\\]++|\\.)*)"|\([^()]*+\)|<[^<>]*+>|[^,;()=\s]|\s(?!=))+)"""
_COMMENTS = r"(?P<_comments>(?>(?:\s*+(?://.*+|#\[.*+))*))\s*+(?P<_start>)"
_REPETITION = re.compile(r"\$\(|(?<![\w(])\)[,;]?[*+](?=\s)")


def template(pattern: str, body: str) -> list[str] | None:
    """For a rule that is plain enough: a regular expression for one set of its arguments, and its body."""
    if len(body) > MAX_SIZE or not _NAMES_AN_ITEM.search(body):
        return None
    pattern = _ATTRIBUTES.sub("", pattern[1:-1]).strip()
    repeated = _REPEATED.fullmatch(pattern)
    pieces, names = [], {"_comments", "_start"}
    for token in _TOKEN.finditer(repeated[1] if repeated else pattern):
        name, kind = token.groups()
        if token[0] == "$" or name in names or (name and not name.isidentifier()):
            return None
        names.add(name or "")
        fragment = r"\w++" if kind == "ident" else _FRAGMENT
        pieces.append(f"(?P<{name}>{fragment})" if name else re.escape(token[0]))
    ending = r"\s*+[,;]?" if repeated else r"\s*+[,;]?\s*+\Z"
    return [_COMMENTS + r"\s*+".join(pieces) + ending, _ATTRIBUTES.sub("$_comments\n", body)]


def filled(pattern: str, body: str, arguments: str) -> Iterator[tuple[int, int, str]]:
    """For each set of a call's arguments: its first and last row among them, and the body with its names."""
    compiled, body, position, row = re.compile(pattern), _REPETITION.sub("", body), 0, 0
    while (found := compiled.match(arguments, position)) and found.end() > position:
        given = found.groupdict()
        first = row + arguments.count("\n", position, found.start("_start"))
        row += arguments.count("\n", position, found.end())
        position = found.end()
        yield first, row, re.sub(r"\$(\w+)", lambda name: given.get(name[1], name[0]), body)  # noqa: B023

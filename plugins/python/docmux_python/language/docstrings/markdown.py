"""Docstrings as Markdown. One reader takes Google, NumPy, Sphinx and Markdown style, since real ones mix them."""

import re
from collections.abc import Iterator
from textwrap import dedent

from docmux import code_block, code_span, prose
from docmux_python.language.docstrings.roles import inline

MAX_DEPTH = 12

_LISTS = frozenset(
    {"args", "arguments", "keyword args", "keyword arguments", "parameters", "params", "other parameters"}
    | {"attributes", "methods", "raises", "warns"}
)
_TYPED_LISTS = _LISTS | {"returns", "yields", "receives", "see also"}
_TITLES = _TYPED_LISTS | {
    "return",
    "yield",
    "example",
    "examples",
    "note",
    "notes",
    "warning",
    "usage",
    "todo",
}
_FIELD_TITLES = {
    **dict.fromkeys(["param", "parameter", "arg", "argument", "key", "keyword", "kwarg"], "Parameters"),
    **dict.fromkeys(["var", "ivar", "cvar"], "Attributes"),
    **dict.fromkeys(["raise", "raises", "except", "exception"], "Raises"),
    **dict.fromkeys(["return", "returns"], "Returns"),
    "rtype": "Return type",
}
_DIRECTIVE_TITLES = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_CODE_DIRECTIVES = frozenset(
    {"code", "code-block", "sourcecode", "doctest", "testcode", "math", "parsed-literal"}
)

_UNDERLINE = re.compile(r"([-=~^*+#])\1{2,}")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?) ?::(?: +(.*))?")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +([\w-]+)(?: +"?(.*?)"?)?')
_FIELD = re.compile(r":(\w+)(?: +([^:`]+))?:(?!`)\s*(.*)")
_BULLET = re.compile(r"([-*+]|\d+[.)]|#\.) +(?=\S)")
_TABLE = re.compile(r"=+(?: +=+)+|\+[-=+]{3,}\+")
_GOOGLE_ITEM = re.compile(r"([\w*\\., ]+?) ?(?:\((.*?)\))? ?:(?:\s+(.*))?")
_NUMPY_ITEM = re.compile(r"(.+?)(?: +:(?: +(.*))?)?")
_MARKDOWN_CODE = re.compile(r" {4,}(?![-*+] |\d+[.)] |>>>|\.\. |```|:)\S")
_OPTION = re.compile(r"\A(?::[\w-]+:(?: .*)?\n)+")


def to_markdown(text: str) -> str:
    return prose.contained(_convert(text, 0))


def _convert(text: str, depth: int) -> str:
    text = dedent(text).strip("\n")
    if depth > MAX_DEPTH:
        return code_block(text)
    return "\n\n".join(filter(None, _Reader(text, depth + 1).blocks()))


class _Reader:
    """Reads lines that start at the margin. What is indented under one is read by another reader."""

    def __init__(self, text: str, depth: int) -> None:
        self._lines = [line.rstrip() for line in text.split("\n")]
        self._row = 0
        self._depth = depth

    def blocks(self) -> Iterator[str]:
        while self._row < len(self._lines):
            if self._line():
                yield self._block()
            else:
                self._row += 1

    def _line(self, ahead: int = 0) -> str:
        row = self._row + ahead
        return self._lines[row] if row < len(self._lines) else ""

    def _take(self) -> str:
        self._row += 1
        return self._lines[self._row - 1]

    def _indented(self) -> str:
        """The indented lines that come next, after any blank ones."""
        start = self._row
        while self._row < len(self._lines) and not self._line()[:1].strip():
            self._row += 1
        return dedent("\n".join(self._lines[start : self._row])).rstrip()

    def _until_blank(self) -> str:
        start = self._row
        while self._line():
            self._row += 1
        return "\n".join(self._lines[start : self._row])

    def _inner(self, text: str) -> str:
        return _convert(text, self._depth)

    def _continued(self, first: str | None) -> str:
        """The rest of a line, with the indented lines that continue it."""
        return self._inner(f"{first or ''}\n{self._indented()}")

    def _at_title(self) -> bool:
        return bool(self._line()[:1].strip() and _UNDERLINE.fullmatch(self._line(1)))

    def _block(self) -> str:
        line = self._line()
        if line.startswith(" "):
            return self._inner(self._indented())
        if prose.FENCE.match(line):
            block, self._row = prose.read_fence(self._lines, self._row)
            return block
        if line.startswith(">>>"):
            return code_block(self._until_blank(), "pycon")
        if _TABLE.fullmatch(line):
            return code_block(self._until_blank())
        if self._at_title():
            return self._numpy_section()
        if line.startswith(".. ") or _ADMONITION.fullmatch(line):
            return self._directive()
        if _FIELD.fullmatch(line):
            return self._fields()
        if _BULLET.match(line):
            return self._bullets()
        if self._at_google_section():
            return self._google_section()
        return self._paragraph()

    def _at_google_section(self) -> bool:
        return self._line().endswith(":") and self._line()[:-1].lower() in _TITLES

    def _paragraph(self) -> str:
        lines = [self._take()]
        while (line := self._line()) and not (lines[-1].endswith("::") and line.startswith(" ")):
            start = line.lstrip()
            opens_list = lines[-1].endswith(":") and _BULLET.match(start)
            if opens_list or _opens_block(start) or self._at_google_section():
                break
            lines.append(self._take().lstrip())
        text = "\n".join(lines)
        if text.endswith("::"):
            text = text[:-2].rstrip() if text[-3:-2].isspace() or text == "::" else text[:-1]
        elif not _MARKDOWN_CODE.match(self._line(1)) or self._line() or not text.endswith(":"):
            return inline(text)
        code = self._indented().strip("\n")
        return "\n\n".join(filter(None, [inline(text), code_block(code) if code else ""]))

    def _bullets(self) -> str:
        items = []
        while bullet := _BULLET.match(self._line()):
            marker = "1. " if bullet[1] == "#." else f"{bullet[1]} "
            first = self._take()[bullet.end() :]
            while (line := self._line())[:1].strip() and not (_BULLET.match(line) or _opens_block(line)):
                first += f"\n{self._take()}"
            text = self._continued(first)
            items.append(marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text))
        return "\n".join(items)

    def _directive(self) -> str:
        line = self._take()
        found = _DIRECTIVE.fullmatch(line) or _ADMONITION.fullmatch(line)
        if not found:
            # A footnote has text for the reader. A comment or a link's target has none.
            text = self._continued(line[3:])
            return text if line.startswith(".. [") else ""
        name, argument = found[1].lower(), found[2] or ""
        body = _OPTION.sub("", self._indented() + "\n").rstrip()
        if name in _CODE_DIRECTIVES:
            code = f"{argument}\n{body}" if name == "math" else body
            return code_block(code.strip("\n"), name if name == "math" else re.sub(r"\W.*", "", argument))
        if name in _DIRECTIVE_TITLES:
            version, _, argument = argument.partition(" ")
            title = f"{_DIRECTIVE_TITLES[name]} {version}".strip()
        else:
            title = "See also" if name == "seealso" else name.capitalize()
        text = self._inner(f"{argument}\n{body}")
        return prose.titled(title, text) if text else f"**{title}.**"

    def _fields(self) -> str:
        fields = []
        while found := _FIELD.fullmatch(self._line()):
            self._take()
            fields.append((found[1], (found[2] or "").replace("\\", "").strip(), self._continued(found[3])))
        types = {name: text for kind, name, text in fields if kind in ("type", "vartype")}
        groups: dict[str, list[str]] = {}
        for kind, name, text in fields:
            if kind not in ("type", "vartype", "meta"):
                written, _, name = name.rpartition(" ")
                label = _label(name, written or types.get(name, "")) if name else ""
                title = _FIELD_TITLES.get(kind, kind.capitalize())
                groups.setdefault(title, []).append(prose.item(label, text) if label else text)
        return "\n\n".join(prose.titled(title, "\n".join(items)) for title, items in groups.items())

    def _google_section(self) -> str:
        title = self._take()[:-1]
        body = self._indented().strip("\n")
        if title.lower() not in _LISTS:
            is_code = title.lower().startswith(("example", "usage")) and _looks_like_code(body)
            return prose.titled(title, code_block(body, "python") if is_code else self._inner(body))
        reader = _Reader(body, self._depth)
        items = []
        while body and reader._row < len(reader._lines):
            line = reader._take()
            found = _GOOGLE_ITEM.fullmatch(line)
            label = _label(found[1], found[2] or "") if found else ""
            items.append(prose.item(label, reader._continued(found[3] if found else line)))
        return prose.titled(title, "\n".join(items))

    def _numpy_section(self) -> str:
        title = self._take()
        self._take()
        items = []
        while title.lower() in _TYPED_LISTS and not self._at_title():
            found = _NUMPY_ITEM.fullmatch(self._line())
            if not found or self._line().startswith((".. ", ">>>", " ")) or _BULLET.match(self._line()):
                break
            self._take()
            if title.lower() == "see also":
                items.append(prose.item(_label(found[1], ""), self._continued(found[2])))
            else:
                items.append(prose.item(_label(found[1], found[2] or ""), self._continued("")))
        return prose.titled(inline(title), "\n".join(items))


def _opens_block(line: str) -> bool:
    return line.startswith(">>>") or bool(
        prose.FENCE.match(line) or _FIELD.fullmatch(line) or _DIRECTIVE.fullmatch(line)
    )


def _label(name: str, kind: str) -> str:
    shown = inline(name) if "`" in name else code_span(name.replace("\\", ""))
    return f"{shown} ({inline(kind)})" if kind else shown


def _looks_like_code(text: str) -> bool:
    """Whether an example is bare code, and not prose, a doctest or a code block."""
    is_marked = any(mark in text for mark in (">>>", "```", "::", "`"))
    return not is_marked and bool(re.search(r"\w\(| = |^(?:import|from) ", text, re.M))

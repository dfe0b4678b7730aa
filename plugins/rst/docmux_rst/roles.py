"""What a reader sees of each role, other than those that become links."""

import re

from docmux_rst.output import escape, inline_literal

_TITLED = re.compile(r"(.+?)\s*(?<!\x00)<([^<>]*)>", re.S)
_CALLABLES = {"func", "meth"}
_VERBATIM = {"code", "literal", "file", "samp", "math", "kbd", "command", "program", "regexp", "expr", ""}
_WORDS = {"abbr", "abbreviation", "ab", "acronym", "ac", "term", "ref", "doc", "numref", "span", "eq"}
_FORMS = {
    **dict.fromkeys(["emphasis", "dfn", "title-reference", "title", "t"], "*{}*"),
    **dict.fromkeys(["strong", "guilabel", "menuselection"], "**{}**"),
    **dict.fromkeys(["sub", "subscript"], "<sub>{}</sub>"),
    **dict.fromkeys(["sup", "superscript"], "<sup>{}</sup>"),
}
_NUMBERED = {"pep": "PEP ", "pep-reference": "PEP ", "rfc": "RFC ", "rfc-reference": "RFC "}
_NUMBERED |= {"cve": "CVE-", "cwe": "CWE-"}


def split_title(text: str) -> tuple[str, str]:
    """The two parts of `title <target>`. The title is empty if there is only a target."""
    found = _TITLED.fullmatch(text) if text.endswith(">") else None
    title, target = found.groups() if found else ("", text)
    return _unescaped(title), _unescaped(target)


def _unescaped(text: str) -> str:
    # Docutils marks each backslash with a NUL.
    return " ".join(text.replace("\0 ", "").replace("\0", "").split())


def show_role(role: str, text: str) -> str:
    """Markdown for a role without its domain. An unknown one most often names something in code."""
    if role in ("code", "literal", "math"):
        return inline_literal(text.replace("\0", "\\"))
    if role in _VERBATIM:
        return inline_literal(_unescaped(text))
    if role in _FORMS:
        shown = _unescaped(text)
        if role in ("guilabel", "menuselection"):
            shown = re.sub(r"&(?=\S)", "", shown).replace("-->", "→")
        return _FORMS[role].format(escape(shown))
    if role == "raw":
        return _unescaped(text)
    title, target = split_title(text)
    if role == "index":
        return escape(title or target)
    if role in _WORDS:
        return escape(title or target.removeprefix("!"))
    if role in _NUMBERED:
        return escape(title or _NUMBERED[role] + target)
    if target.isdigit() and role in ("issue", "ticket", "pr", "pull", "gh", "bug"):
        return escape(title or f"#{target}")
    if title:
        return inline_literal(title)
    return inline_literal(_short_name(role, target))


def _short_name(role: str, target: str) -> str:
    name = target.removeprefix("!")
    if name.startswith("~"):
        name = name[1:].rpartition(".")[2]
    elif role not in ("download", "source", "envvar", "option"):
        name = name.removeprefix(".")
    return f"{name}()" if role in _CALLABLES and not name.endswith(")") else name

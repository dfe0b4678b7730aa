"""The inline markup of a docstring, be it reStructuredText or Markdown, as Markdown."""

import re

from docmux import code_span, prose

_MARKUP = re.compile(
    rf"(?::(?P<role>[A-Za-z][\w:+-]{{0,40}}):)?{prose.CODE_SPAN}(?P<link>__?(?!\w))?"
    r"|(?<![\w\]])\[(?P<label>[^\[\]]{1,200})\]\[[\w.]*\]"
    r"|(?P<note>\[\w+\])_(?!\w)"
)
_TITLED = re.compile(r"(.*\S)\s+<([^<>]+)>")
_PROSE_ROLES = frozenset({"ref", "doc", "term", "abbr", "dfn", "emphasis", "guilabel", "sub", "sup"})


def inline(text: str) -> str:
    return prose.tame(_MARKUP.sub(_replacement, text))


def _replacement(found: re.Match[str]) -> str:
    if not found["ticks"]:
        return found["label"] or found["note"]
    text, role = " ".join(found["code"].split()), (found["role"] or "").rpartition(":")[2]
    titled = _TITLED.fullmatch(text)
    if found["link"]:
        if not titled:
            return text
        return f"[{titled[1]}]({titled[2]})" if "://" in titled[2] else titled[1]
    if not role and not text.startswith("~"):
        return code_span(text) if text else found[0]
    if role in ("pep", "rfc"):
        return titled[1] if titled else f"{role.upper()} {text}"
    if titled:
        text = titled[1]
    elif text.startswith("~") and "/" not in text:
        text = text.lstrip("~").rpartition(".")[2]
    elif role:
        # Sphinx searches for a name that starts with a dot; `_name.` is a project's short form of a module.
        text = re.sub(r"^(?:[!.]|_\w+\.(?=[A-Za-z]))", "", text)
    return text if role in _PROSE_ROLES or not text else code_span(text)

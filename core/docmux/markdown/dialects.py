"""What HTML, MDX, MkDocs and Hugo add to CommonMark, reduced to the words a reader sees."""

import html
import re

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.S | re.I)
_TAG = re.compile(r"</?([A-Za-z][\w.:-]*+)([^<>]*+)>")
_CAPTION = re.compile(r"""\s(?:alt|caption|label|title)=(?:"([^"]*)"|'([^']*)')""")
_ANCHOR = re.compile(r"""<[A-Za-z][^<>]*?\s(?:id|name)=["']?([^"'\s<>]+)""")
_SHOWN_AS = {
    **dict.fromkeys(["p", "div", "li", "tr", "dt", "dd", "summary", "pre", "table"], "\n"),
    **dict.fromkeys(["br", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"], " "),
    **dict.fromkeys(["del", "s", "strike"], "~~"),
}
_ATTRIBUTES = re.compile(r"\{(?::|/\*)? *+(?:#([^\s{}*]++)|\.[A-Za-z])[^{}]*\}$")
_COMPONENT_LINE = re.compile(r"\s*+(?:</?[A-Z][a-z][^<>]*+>\s*+)+")
_STRUCTURE = re.compile(r"^ *(?:#{1,6} |```|~~~)", re.M)

TEMPLATE = re.compile(r"\{\{[<%][^{}]*[>%]\}\}|\{/\*[^{}#]*\*/\}")
"""Hugo shortcodes and MDX comments."""
CALLOUT = re.compile(r'(?:!!!|\?\?\?\+?|===[!+]?) +(?=[\w"])|:::+ *')
"""The marker that opens an admonition or a tab."""
MODULE_LINE = re.compile(
    r"""import (?:[^'"]* from )?['"]|export (?:const \w+ ?=|default [\w({]+ ?[({=]|function \w)"""
)


def html_text(markup: str) -> str:
    """The visible text of HTML, captions included."""
    return html.unescape(_TAG.sub(_tag_text, _HIDDEN.sub("", markup)))


def _tag_text(tag: re.Match[str]) -> str:
    name = tag[1].lower()
    captions = "".join(f" {double or single} " for double, single in _CAPTION.findall(tag[2]))
    if tag[0] == "<sup>":
        return "^"
    return _SHOWN_AS.get(name, "") + captions


def html_anchors(markup: str) -> list[str]:
    return _ANCHOR.findall(_HIDDEN.sub("", markup))


def split_heading(text: str) -> tuple[str, str | None]:
    """A heading without its trailing `{#id .class}`, and the id. Other braces, as in `/users/{id}`, stay."""
    found = _ATTRIBUTES.search(text)
    return (text[: found.start()].rstrip(), found[1]) if found else (text, None)


def unmask_components(lines: list[str]) -> list[str]:
    """An HTML block's lines, less MDX component tags that would hide headings or fences after them."""
    if _COMPONENT_LINE.fullmatch(lines[0]) and _STRUCTURE.search("\n".join(lines)):
        return [
            " ".join(html_text(line).split()) if _COMPONENT_LINE.fullmatch(line) else line for line in lines
        ]
    return lines

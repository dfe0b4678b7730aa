"""HTML and MDX components inside Markdown: their text, ids and headings."""

import html
import re
from collections.abc import Container, Iterator
from functools import cached_property

from docmux.markdown import ruby
from docmux.markdown.model import Block

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.S | re.I)
_TAG = re.compile(r"</?([A-Za-z][\w.:-]*+)([^<>]*+)>")
_CLOSING = re.compile(r"</([A-Za-z][\w.:-]*+)")
_BARE_TAG = re.compile(r"<([A-Za-z][\w.:-]*+)[^<>=/{]*+>")
_NEVER_CLOSED = frozenset(
    {"br", "hr", "wbr", "p", "li", "tr", "td", "th", "dt", "dd", "div", "center", "details"}
)
_CAPTION = re.compile(r"""\s(?:alt|caption|label|title)=(?:"([^"]*)"|'([^']*)')""")
_ID = re.compile(r"""\s(id|name)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^"'\s{]+))""", re.I)
PLAIN_ANCHOR = re.compile(r'<a (?:id|name)="([^"&]+)">')
_HEADING = re.compile(r"(<h([1-6])(?:\s[^<>]*+)?>)((?>(?:[^<]++|<(?!/?h[1-6]))*))</h\2\s*>", re.I)
HEADING_END = re.compile("</[hH][1-6]")
_SHOWN_AS = {
    **dict.fromkeys(["p", "div", "li", "tr", "dt", "dd", "summary", "pre", "table"], "\n"),
    **dict.fromkeys(["br", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"], " "),
    **dict.fromkeys(["del", "s", "strike"], "~~"),
}
_COMPONENT_LINE = re.compile(r"\s*+(?:</?[A-Z][a-z][^<>]*+>\s*+)+")
_STRUCTURE = re.compile(r"^ *(?:#{1,6} |```|~~~)", re.M)


class ClosedTags(Container[str]):
    """The names of the tags that a document closes, or need not close. They are looked for on first use."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __contains__(self, name: object) -> bool:
        return name in _NEVER_CLOSED or name in self._names

    @cached_property
    def _names(self) -> set[str]:
        return {name.lower() for name in _CLOSING.findall(self._text)}


def is_placeholder(tag: str, closed: Container[str]) -> bool:
    """Whether it is text, like `<seconds>` or the end of `Vec<T>`: it has no attributes and is never closed."""
    found = _BARE_TAG.fullmatch(tag)
    return found is not None and found[1].lower() not in closed


def visible_text(markup: str, closed: Container[str]) -> str:
    """The text of HTML, captions included."""

    def shown(tag: re.Match[str]) -> str:
        if tag[0].startswith("</"):
            return _SHOWN_AS.get(tag[1].lower(), "")
        if is_placeholder(tag[0], closed):
            return tag[0]
        if tag[0] == "<sup>":
            return "^"
        captions = "".join(f" {double or single} " for double, single in _CAPTION.findall(tag[2]))
        return _SHOWN_AS.get(tag[1].lower(), "") + captions

    return html.unescape(_TAG.sub(shown, ruby.readings_last(_HIDDEN.sub("", markup))))


def ids(markup: str) -> list[str]:
    """What a browser can jump to: any `id`, and the `name` of an `<a>`."""
    if "=" not in markup or not _ID.search(markup):
        return []
    return [
        html.unescape("".join(values))
        for name, attributes in _TAG.findall(_HIDDEN.sub("", markup))
        for key, *values in _ID.findall(attributes)
        if key.lower() == "id" or name.lower() == "a"
    ]


def headings(markup: str, line: int, closed: Container[str]) -> list[Block]:
    """The `<h1>` to `<h6>` of HTML that starts on `line`."""
    return [heading for heading, _ in _headings(_without_hidden(markup), line, closed)]


def split_at_headings(block: Block, lines: list[str], closed: Container[str]) -> list[Block]:
    """An HTML block as its headings and the stretches between them."""
    markup = _without_hidden("\n".join(lines[block.start : block.end]))
    starters: list[tuple[Block, re.Match[str]]] = []
    for heading, found in _headings(markup, block.start, closed):
        # Sections are made of whole lines, so a line starts one at most.
        if starters and heading.start < starters[-1][0].end:
            starters[-1][0].inner.append(heading)
        else:
            starters.append((heading, found))
    if not starters:
        return [block]

    def stretch(text: str, start: int, end: int) -> list[Block]:
        piece = Block("html", min(start, end - 1), end, visible_text(text, closed).strip(), anchors=ids(text))
        return [piece] if text.strip() else []

    cuts = [markup.rfind("\n", 0, found.start()) + 1 for _, found in starters] + [len(markup)]
    ends = [heading.start for heading, _ in starters] + [block.end]
    pieces = stretch(markup[: cuts[0]], block.start, ends[0])
    for number, (heading, found) in enumerate(starters):
        beside = markup[cuts[number] : found.start()]
        heading.anchors += ids(beside)
        after = markup[found.end() : cuts[number + 1]]
        pieces += [heading, *stretch(beside + after, heading.end, ends[number + 1])]
    return pieces


def _headings(markup: str, line: int, closed: Container[str]) -> Iterator[tuple[Block, re.Match[str]]]:
    position = 0
    for found in _HEADING.finditer(markup):
        line += markup.count("\n", position, found.start())
        position = found.start()
        # A logo's caption is the text only where there is no other.
        words = html.unescape(_TAG.sub("", ruby.without_readings(found[3])[0].replace("<br", " <br")))
        text = " ".join(words.split() or visible_text(found[3], closed).split())
        heading = Block("html", line, line + found[0].count("\n") + 1, text, int(found[2]), ids(found[0]))
        heading.rendered = text
        heading.id = next(iter(ids(found[1])), "")
        yield heading, found


def _without_hidden(markup: str) -> str:
    """HTML less its comments, scripts and styles, whose line breaks stay."""
    return _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), markup)


def unmask_components(lines: list[str]) -> list[str]:
    """An HTML block's lines, less MDX component tags that would hide headings or fences after them."""
    if not (_COMPONENT_LINE.fullmatch(lines[0]) and _STRUCTURE.search("\n".join(lines))):
        return lines
    return [_captions_of(line) if _COMPONENT_LINE.fullmatch(line) else line for line in lines]


def _captions_of(line: str) -> str:
    names = {name.lower() for name, _ in _TAG.findall(line)}
    return " ".join(visible_text(line, names).split())

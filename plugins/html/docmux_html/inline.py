"""Text, code spans, emphasis and links as Markdown, escaped only where Markdown would misread them."""

import posixpath
import re
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from docmux import code_span

BLOCKS = frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
        form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol p pre section summary table tbody td tfoot
        th thead tr ul""",
    )
)
CODE = frozenset({"code", "tt", "kbd", "samp"})
_MARKS = {"em": "*", "i": "*", "strong": "**", "b": "**", "del": "~~", "s": "~~", "strike": "~~"}
MARKED = frozenset({*CODE, *_MARKS, "a", "img", "br", "sup", "math", "ruby"})

# Code spans and line breaks are flagged, and written once their neighbours are known.
_OPEN, _CLOSE, _BREAK = "\x01", "\x02", "\x03"
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\u200b]")
_SPAN = re.compile(f"{_OPEN}([^{_CLOSE}]*){_CLOSE}")
_ONE_SPAN = re.compile(f" ?{_SPAN.pattern} ?")
_BRACKET = re.compile(rf"{_SPAN.pattern}|\\.|[\[\]]")
_SPECIAL = re.compile(
    r"[`*~]|\\(?![A-Za-z0-9 ])|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|\[(?=[\[^])|\](?=[(\[:])"
)
_STARTS_BLOCK = re.compile(r"^(?:(\d{1,9})(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+](?: |$)|[-=|: ]+$))", re.M)
_GENERATED_ID = re.compile(
    r"""id-[\d.]+ | (?:index-|id|cb|line-?|L)[\d-]+ | __\w+[-_]\d.*
      | (?:user-content-)?(?:fnref|fn[:-]|fn\d).* | [\w-]*implementations-list""",
    re.X,
)


def classes_of(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def is_own_id(name: str) -> bool:
    """False for the ids that generators number their index terms, lines and footnote marks with."""
    return bool(name) and not _GENERATED_ID.fullmatch(name)


def code_text(node: LexborNode) -> str:
    """Its text as laid out. Some highlighters end a line with `<br>` or `</div>` alone."""
    if not node.css_first("br, div"):
        return node.text()
    pieces: list[str] = []
    for each in node.traverse(include_text=True):
        if each.is_text_node:
            pieces += filter(None, [each.text_content])
        elif each.tag == "br" or (each.tag == "div" and pieces and not pieces[-1].endswith("\n")):
            pieces.append("\n")
    return "".join(pieces)


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _CONTROLS.sub("", text))


def one_line(text: str) -> str:
    """What `Inline` has gathered, as Markdown for a heading or a cell."""
    return _finish(text.replace(_BREAK, " "))


def paragraph(text: str) -> str:
    lines = (_finish(line) for line in text.split(_BREAK))
    return "\\\n".join(_STARTS_BLOCK.sub(r"\1\\", line, count=1) for line in lines if line)


def _finish(text: str) -> str:
    text = " ".join(text.replace(_CLOSE + _OPEN, "").split())
    return _SPAN.sub(lambda span: code_span(span[1]), text)


def _wrap(before: str, text: str, after: str) -> str:
    """`text` between marks, with its outer spaces left outside them, as Markdown needs."""
    inner = text.strip()
    if not inner.strip(_BREAK):
        return text
    return f"{' ' if text[0].isspace() else ''}{before}{inner}{after}{' ' if text[-1].isspace() else ''}"


class Inline:
    """Writes the inline content of the page at `path`. `url` is its address on its site, if it gives one."""

    def __init__(self, path: str, url: str) -> None:
        self.ids: list[str] = []
        """The ids of the nodes that it has met, until the writer takes them."""
        on_site = re.sub(r"^\w+://[^/]*", "", url) or f"/{path}"
        is_folder = posixpath.basename(path).startswith("index.") and not on_site.endswith(".html")
        self._folder = posixpath.join("/", on_site if is_folder else posixpath.dirname(on_site))

    def note_id(self, node: LexborNode, numbered: bool = False) -> None:
        name = node.id or (node.attributes.get("name") if node.tag == "a" else None)
        if name and (numbered or is_own_id(name)):
            self.ids.append(name)

    def children(self, node: LexborNode, links: bool = True) -> str:
        return "".join([self.node(child, links) for child in node.iter(include_text=True)])

    def node(self, node: LexborNode, links: bool = True) -> str:
        if node.is_text_node:
            text = escape(node.text_content or "")
            if "\n" in text and node.parent and node.parent.tag == "ruby":
                return text.strip()
            if text.endswith(("!", "[")) and node.next and node.next.tag == "a":
                return f"{text[:-1]}\\{text[-1]}"
            return text
        if not node.is_element_node:
            return ""
        self.note_id(node)
        tag = node.tag
        if tag in CODE or tag in ("pre", "math"):
            tex = node.css_first("annotation") if tag == "math" else None
            return _wrap(_OPEN, _CONTROLS.sub("", (tex or node).text()), _CLOSE)
        if tag == "rp":
            return ""
        if tag == "br":
            return _BREAK
        if tag == "img":
            return self._image(node, links)
        text = self.children(node, links and tag != "a")
        if tag == "a" and links:
            return self._link(text, node.attributes.get("href") or "")
        if tag in _MARKS and not (text.strip().startswith((_OPEN, "*")) or text.strip().endswith(_CLOSE)):
            return _wrap(_MARKS[tag], text, _MARKS[tag])
        if tag in ("ruby", "rt"):
            # Markdown has no form of its own for a reading, which must stay apart from its word.
            return f"<{tag}>{text.strip()}</{tag}>"
        if tag == "sup":
            return _wrap("^", text, "") if not text.startswith("[") else text
        return f" {text} " if tag in BLOCKS else text

    def _image(self, node: LexborNode, links: bool) -> str:
        caption, source = escape(node.attributes.get("alt") or ""), node.attributes.get("src") or ""
        if not links or not caption or source.startswith("data:"):
            return caption
        return f"![{_link_text(caption)}]({self._target(source)})"

    def _link(self, text: str, href: str) -> str:
        href = href.strip()
        # A name in code or a footnote's mark that leads to the same page is not worth the tokens of its target.
        if href.startswith("#") and (_ONE_SPAN.fullmatch(text) or not re.search(r"[^\W\d]", text)):
            return "" if text.strip() in ("#", "¶", "§", "🔗") else text
        if not href or href.lower().startswith(("javascript:", "data:")):
            return text
        return _wrap("[", _link_text(text), f"]({self._target(href)})")

    def _target(self, href: str) -> str:
        if href.startswith("/") and not href.startswith("//"):
            path, mark, fragment = href.partition("#")
            href = posixpath.relpath(path, self._folder) + mark + fragment
        return re.sub(r"[\x00-\x20()<>\\|]", lambda found: quote(found[0]), href)


def _link_text(text: str) -> str:
    """A link's text with its brackets escaped, as one outside code could end it or make a wiki link."""
    return _BRACKET.sub(lambda found: f"\\{found[0]}" if len(found[0]) == 1 else found[0], text)

"""Running text as Markdown: emphasis, code, links, roles, substitutions and footnotes."""

import re
from collections import Counter
from collections.abc import Iterable
from types import SimpleNamespace
from urllib.parse import quote

from docutils import nodes

from docmux import MAX_FILE_BYTES, DocmuxError
from docmux_rst.ids import Ids, label_id
from docmux_rst.output import escape, inline_literal
from docmux_rst.pages import Destination, Pages
from docmux_rst.parser import Inliner, Role, new_document
from docmux_rst.project import SphinxProject
from docmux_rst.roles import show_role, split_title
from docmux_rst.targets import Targets, names_of

_MAY_HAVE_MARKUP = re.compile(r"[*`|\\]|_(?![^\W_])")
_SHOWN = re.compile(r"(`+) ?(.*?) ?\1(?!`)|\\(.)|\*+|</?su[bp]>|<a id=[^>]*></a>", re.S)


def link(text: str, url: str) -> str:
    if text.count("[") != text.count("]") and "`" not in text:
        text = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text)
    return f"[{text}]({re.sub(r'[ <>()]', lambda found: quote(found[0]), url)})"


def shown(markdown: str) -> str:
    """What a reader sees of the Markdown that `Inline.unlinked` gives."""
    return _SHOWN.sub(lambda found: found[2] or found[3] or "", markdown)


class Inline:
    def __init__(
        self, path: str, project: SphinxProject, pages: Pages, targets: Targets, problems: list[str]
    ) -> None:
        self.ids = Ids()
        self.roles = {"": project.setting("default_role", "")}
        """For each role that the page defines, the one that it is based on. The empty name is the default role."""
        self._extlinks: dict[str, object] = project.setting("extlinks", {})
        self._path = path
        self._project = project
        self._pages = pages
        self._targets = targets
        self._problems = problems
        self._parser = Inliner()
        self._memo = SimpleNamespace(document=new_document(), language=None)
        self._linking = True
        self._footnotes: Counter[tuple[type, str]] = Counter()
        self._substituted: dict[tuple[str, bool], str] = {}
        self._substituted_size = 0

    def markdown(self, text: str) -> str:
        if not _MAY_HAVE_MARKUP.search(text):
            return escape(text)
        return self._join(self._parser.parse(text, 0, self._memo, nodes.paragraph())[0])

    def unlinked(self, text: str) -> str:
        """For a heading or the text of a link: one line, in which links are only their text."""
        outer, self._linking = self._linking, False
        try:
            return self.markdown(text).replace("\n", " ")
        finally:
            self._linking = outer

    def link_to(self, destination: Destination, title: str) -> str:
        text = escape(title) if title else self.unlinked(destination.title)
        return link(text, self._pages.href(destination)) if self._linking else text

    def footnote(self, node: nodes.Element) -> str:
        """The Markdown label of a footnote or of a reference to one. Unnamed ones pair up in order."""
        name = node.get("refname") or "".join(names_of(node)[:1])
        self.ids.claim("" if "refname" in node else name)
        if not name:
            kind = "note" if node.get("auto") == 1 else "mark"
            self._footnotes[type(node), kind] += 1
            name = f"{kind}{self._footnotes[type(node), kind]}"
        return f"[^{name}]"

    def _join(self, children: Iterable[nodes.Node]) -> str:
        return "".join(map(self._piece, children))

    def _piece(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                return escape(node.astext())
            case nodes.literal():
                return inline_literal(node.astext())
            case Role():
                return self._role(node["role"], "".join(map(str, node.children)))
            case nodes.emphasis():
                return f"*{escape(node.astext())}*"
            case nodes.strong():
                return f"**{escape(node.astext())}**"
            case nodes.reference():
                return self._reference(node)
            case nodes.footnote_reference() | nodes.citation_reference():
                return self.footnote(node)
            case nodes.substitution_reference():
                return self._substitute(" ".join(node.astext().split()))
            case nodes.target():
                name = "".join(names_of(node))
                self.ids.claim(name)
                return f'<a id="{label_id(name)}"></a>{escape(node.astext())}' if node.children else ""
        return escape(node.astext())

    def _reference(self, node: nodes.reference) -> str:
        text = self._join(node.children)
        target = self._targets.follow(node)
        if isinstance(target, Destination):
            target = self._pages.href(target)
        if not target:
            # A word that only happens to end in an underscore keeps it.
            return escape(node.rawsource) if node.rawsource[0] not in "`|" else text
        if not self._linking:
            return text
        return f"<{target}>" if node.astext() == target and "://" in target else link(text, target)

    def _role(self, written: str, text: str) -> str:
        role = self.roles.get(written, written).rpartition(":")[2]
        title, target = split_title(text)
        if not written.startswith("external") and (destination := self._destination(role, target)):
            return self.link_to(destination, title or ("" if destination.title else target))
        match self._extlinks.get(written):
            case (str(url), str() | None as caption):
                url = url.replace("%s", target)
                label = escape(title or (url if caption is None else _captioned(caption, target)))
                return link(label, url) if self._linking else label
        return show_role(role, text)

    def _destination(self, role: str, target: str) -> Destination | None:
        if role == "doc":
            return self._pages.page(target)
        if role in ("ref", "numref"):
            return self._targets.label(target) or self._pages.label(target)
        return None

    def _substitute(self, name: str) -> str:
        key = name, self._linking
        if key not in self._substituted:
            self._substituted[key] = escape(f"|{name}|")  # What one that refers to itself shows.
            self._substituted[key] = self._definition(name)
        self._substituted_size += len(self._substituted[key])
        if self._substituted_size > MAX_FILE_BYTES:
            raise DocmuxError(f"{self._path}: its substitutions are over the limit of 50 MiB; shorten them")
        return self._substituted[key]

    def _definition(self, name: str) -> str:
        node = self._targets.substitution(name)
        if node is None:
            if name in ("version", "release") and (value := self._project.setting(name, "")):
                return escape(value)
            if name not in ("version", "release", "today"):
                self._problems.append(f"|{name}| is left as written: nothing that is read defines it")
            return escape(f"|{name}|")
        if node.name == "replace":
            return self.markdown(node.text)
        if node.name == "unicode":
            return escape("".join(map(_character, node.argument.partition(" .. ")[0].split())))
        if node.name == "image":
            return escape(node.options.get("alt", name))
        return " ".join(node.text.split()) if node.name == "raw" else escape(f"|{name}|")


def _captioned(caption: str, target: str) -> str:
    """The text of an `extlinks` link. Older projects give a prefix in place of a pattern."""
    return caption.replace("%s", target) if "%s" in caption else caption + target


def _character(code: str) -> str:
    found = re.fullmatch(r"(?:0x|x|\\x|U\+?|\\u|&#x)([0-9a-f]{1,6});?|([0-9]{1,7})", code, re.I)
    if not found:
        return code
    number = int(found[1], 16) if found[1] else int(found[2])
    return chr(number) if 0 < number < 0xD800 or 0xE000 <= number < 0x110000 else code

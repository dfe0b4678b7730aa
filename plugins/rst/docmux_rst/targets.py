"""What a page defines for its own text to refer to, before or after the definition."""

import re
from collections import deque
from collections.abc import Iterable

from docutils import nodes
from docutils.nodes import fully_normalize_name

from docmux_rst.directive import Directive
from docmux_rst.ids import label_id
from docmux_rst.pages import Destination

_EMBEDDED = re.compile(r"`([^`<]+)<([^`<>]+)>`_(?!_)")
_INLINE_TARGET = re.compile(r"(?<!\S)_`([^`]+)`")


def names_of(node: nodes.Element) -> list[str]:
    """All the names of a node, also those that docutils has set aside as duplicates."""
    return [*node["names"], *node["dupnames"]]


def is_label(node: nodes.target) -> bool:
    return "refuri" not in node and "refname" not in node


class Targets:
    def __init__(self, path: str, documents: Iterable[nodes.document]) -> None:
        self._path = path
        self._named: dict[str, nodes.target | Destination | str] = {}
        self._titles: dict[str, Destination] = {}
        self._labels: dict[str, Destination] = {}
        self._anonymous: deque[nodes.target] = deque()
        self._substitutions: dict[str, Directive] = {}
        self._untitled: list[str] = []
        for document in documents:
            self._collect(document)
        self.label_ids = set(map(label_id, self._labels))

    def label(self, name: str) -> Destination | None:
        return self._labels.get(fully_normalize_name(name))

    def substitution(self, name: str) -> Directive | None:
        return self._substitutions.get(name, self._substitutions.get(name.lower()))

    def follow(self, reference: nodes.Element) -> Destination | str | None:
        """Where a reference leads: to a place in this page, or to a URL."""
        target: nodes.Element | Destination | str | None = reference
        if reference.get("anonymous"):
            target = self._anonymous.popleft() if self._anonymous else None
        seen = set()
        while isinstance(target, nodes.Element):
            name = target.get("refname")
            if name is None or name in seen:
                return str(target.get("refuri", ""))
            seen.add(name)
            target = self._named.get(name, self.label(name) or self._titles.get(name))
        return target

    def _collect(self, parent: nodes.Element) -> None:
        for node in parent.children:
            if isinstance(node, nodes.target):
                self._target(node)
            elif isinstance(node, nodes.title):
                self._title(node.astext())
            elif isinstance(node, nodes.Text):
                self._untitled.clear()
                if "`_" in node or "_`" in node:
                    self._text(node)
            elif isinstance(node, nodes.Element):
                if isinstance(node, Directive):
                    self._directive(node)
                self._collect(node)

    def _target(self, node: nodes.target) -> None:
        if node.get("anonymous"):
            self._anonymous.append(node)
        for name in names_of(node):
            if is_label(node):
                self._add_label(name)
                self._untitled.append(name)
            else:
                self._named[name] = node

    def _title(self, title: str) -> None:
        name = fully_normalize_name(re.sub(r":[\w:-]+:(?=`)|[`*]", "", title))
        self._titles.setdefault(name, Destination(self._path, title, name))
        while self._untitled:
            self._add_label(self._untitled.pop(), title)

    def _text(self, text: str) -> None:
        for name, url in _EMBEDDED.findall(text):
            if not url.endswith("_"):
                self._named.setdefault(fully_normalize_name(name), "".join(url.split()))
        for name in _INLINE_TARGET.findall(text):
            self._add_label(fully_normalize_name(name))

    def _directive(self, node: Directive) -> None:
        if node.substitution:
            self._substitutions[node.substitution] = node
            self._substitutions.setdefault(node.substitution.lower(), node)
        elif name := node.options.get("name"):
            self._add_label(fully_normalize_name(name), node.options.get("caption", ""))

    def _add_label(self, name: str, title: str = "") -> None:
        self._labels[name] = Destination(self._path, title, name)

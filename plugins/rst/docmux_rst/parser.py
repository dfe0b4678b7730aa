"""Docutils' parser of blocks, made to run none of its directives.

Those read files and URLs by themselves, and live in a registry that the whole process shares. Here each
becomes a `Directive` node, and running text stays as it is written until the whole page is known.
This overrides methods that docutils does not promise to keep, so the extra bounds its version.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states
from docutils.statemachine import StringList

from docmux_rst.directive import Directive

_DIRECTIVE = re.compile(r"\.\. +(?:\|(?P<substitution>[^|]+)\| +)?(?P<name>\w+(?:[-+.:]\w+)*) ?::(?: +|$)")

Include = Callable[[Directive], StringList | None]
"""Gives the lines that replace an `include` directive, or None to keep it as a node."""


def parse(lines: StringList, include: Include) -> nodes.document:
    document = new_document()
    machine = _Top(states.state_classes, "Body")
    machine.include = include
    machine.run(lines, document, inliner=Inliner())
    return document


def new_document() -> nodes.document:
    return utils.new_document("", _settings())


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # Say nothing, and stop at nothing.
    return settings


class Role(nodes.Inline, nodes.TextElement):
    """Interpreted text. `role` is empty for the default role."""


class Inliner(states.Inliner):
    """Docutils' parser of running text, made to run none of its roles, and to leave bare URLs as text."""

    def __init__(self) -> None:
        super().__init__()
        self.patterns = _inline_patterns()

    def init_customizations(self, settings: Any) -> None:
        pass

    def interpreted(self, rawsource: str, text: str, role: str, lineno: int) -> tuple[list[Any], list[Any]]:
        return [Role(rawsource, text, role=role.lower())], []


@cache
def _inline_patterns() -> Any:
    # `init_customizations` reads its own class's attributes, so it fails in a subclass.
    inliner = states.Inliner()
    inliner.init_customizations(_settings())
    return inliner.patterns


class _States(dict[str, Any]):
    """A machine's states, made on first use. Docutils makes all fifteen for each list, and needs two or three."""

    def __init__(self, machine: Any, classes: Iterable[type]) -> None:
        self._machine = machine
        self._classes = {each.__name__: each for each in classes}

    def __missing__(self, name: str) -> Any:
        state = self[name] = _extended(self._classes[name])(self._machine)
        if hasattr(self._machine, "memo"):
            state.runtime_init()
        return state


class _Machine:
    include: Include

    def add_states(self, state_classes: Iterable[type]) -> None:
        self.states: Any = _States(self, state_classes)

    def notify_observers(self) -> None:
        """Docutils would note each line as the current one. Nodes get theirs from `_State` instead."""


class _Top(_Machine, states.RSTStateMachine):
    pass


class _Nested(_Machine, states.NestedStateMachine):
    def __init__(self, parent_state_machine: Any, **options: Any) -> None:
        super().__init__(parent_state_machine=parent_state_machine, **options)
        self.include = parent_state_machine.include


class _State(states.RSTState):
    """What each of docutils' states does differently here. `super()` is that state, unknown to the type checker."""

    nested_sm = _Nested
    state_machine: Any

    def __init__(self, state_machine: Any) -> None:
        super().__init__(state_machine)
        # Docutils shares one among all pages, and would keep the last of them in memory.
        self.nested_sm_cache = []

    def inline_text(self, text: str, lineno: int) -> tuple[list[Any], list[Any]]:
        node = nodes.Text(text)
        node.line = self.state_machine.get_source_and_line(lineno)[1]
        return [node], []

    def doctest(self, *args: Any) -> Any:
        line = self.state_machine.get_source_and_line()[1]
        result = super().doctest(*args)  # type: ignore[misc]
        self.parent.children[-1].line = line
        return result

    def explicit_list(self, blank_finish: bool) -> None:
        """Docutils copies the rest of the page here, only to warn of a missing blank line."""

    def directive(self, match: re.Match[str], **presets: Any) -> tuple[list[Any], bool]:
        """Reached only by a substitution so malformed that `explicit_construct` passed it on."""
        return [], True

    def explicit_construct(self, match: re.Match[str]) -> Any:
        found = _DIRECTIVE.match(match.string)
        if not found:
            return super().explicit_construct(match)  # type: ignore[misc]
        machine = self.state_machine
        source, line = machine.get_source_and_line()
        block, _, _, blank_finish = machine.get_first_known_indented(found.end(), strip_top=False)
        node = Directive(found["name"], block, line)
        node.source = source
        node.substitution = " ".join((found["substitution"] or "").split())
        if node.name == "include" and (lines := machine.include(node)) is not None:
            machine.input_lines.insert(machine.line_offset + 1, lines)
            return [], True
        if node.name == "glossary":
            node.extend([self._filled(term) for term in _terms(node.content)])
        return [node if node.is_verbatim else self._filled(node)], blank_finish

    def _filled(self, node: Directive) -> Directive:
        if node.content:
            # Titles inside a directive have levels of their own.
            styles, self.memo.title_styles = self.memo.title_styles, []
            self.nested_parse(node.content, 0, node, match_titles=True)
            self.memo.title_styles = styles
        return node


def _terms(content: StringList) -> Iterable[Directive]:
    """A glossary's entries, each as a directive whose arguments are its terms."""
    lines = content.data
    tops = {number for number, line in enumerate(lines) if line[:1].strip()}
    starts = sorted(number for number in tops if number - 1 not in tops)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        if lines[start].startswith(".. "):
            continue
        body = next(number for number in range(start, end + 1) if number not in tops)
        term = Directive("glossary-term", content[start:body], content.offset(start) + 1)
        term.content = content.get_indented(body)[0]
        term.content.disconnect()
        yield term


@cache
def _extended(state: type) -> type:
    # States refer to each other by the names of their classes.
    return type(state.__name__, (_State, state), {})

"""Carrying out selectors, and explaining those that fail."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from docmux import DocmuxError, nearest_names
from docmux_mdsel.nodes import Node, ParsedFile
from docmux_mdsel.syntax import Selector, Step, parse, split

SUGGESTIONS = 5
MAX_SELECTED = 64 * 2**20


@dataclass(frozen=True)
class Match:
    file: ParsedFile
    node: Node
    cut: tuple[str, int] | None

    def text(self) -> str:
        lines = self.file.lines[self.node.start : self.node.end]
        if self.cut and self.cut[1] < len(lines):
            side, count = self.cut
            lines = [*lines[:count], "[truncated]"] if side == "head" else ["[truncated]", *lines[-count:]]
        return "\n".join(lines) + "\n"


def select(text: str, files: Sequence[ParsedFile], qualified: bool) -> tuple[str, str]:
    """The matches, and an account of each selector that failed. `qualified` labels name their file."""
    matches: list[Match] = []
    failures = []
    for namespace, rest in split(text, [file.namespace for file in files]):
        try:
            matches += _evaluate(parse(namespace, rest), files)
        except DocmuxError as error:
            near = "".join(f"~{each}\n" for each in _suggest(namespace, rest, files, qualified))
            failures.append(f"!{rest if namespace is None else f'{namespace}::{rest}'}\n{error}\n{near}")
    shown, size = [], 0
    for match in matches:
        label = f"{_label(match.file, match.node, qualified)}:\n" if len(matches) > 1 else ""
        shown.append(label + match.text())
        size += len(shown[-1])
        if size > MAX_SELECTED:
            raise DocmuxError("the selection is over 64 MiB; select less")
    return "".join(shown), "".join(failures)


def _label(file: ParsedFile, node: Node, qualified: bool) -> str:
    return f"{file.namespace}::{node.selector}" if qualified else node.selector


def _evaluate(selector: Selector, files: Sequence[ParsedFile]) -> list[Match]:
    scopes = [(file, file.root) for file in files if selector.namespace in (None, file.namespace)]
    if not scopes:
        names = ", ".join(file.namespace for file in files)
        raise DocmuxError(f"no file has the namespace {selector.namespace!r}; there are: {names}")
    for step in selector.steps:
        chosen = [
            (file, node) for file, scope in scopes for part in step.ranges for node in _of(scope, step)[part]
        ]
        if not chosen:
            most = max(len(_of(scope, step)) for _, scope in scopes)
            indices = f", {step.kind}.0 to {step.kind}.{most - 1}" if most > 1 else ""
            raise DocmuxError(
                f"no match: there {'is' if most == 1 else 'are'} {most} {step.kind} there{indices}"
            )
        scopes = list(dict.fromkeys(chosen))
    return [Match(file, node, selector.cut) for file, node in scopes]


def _of(scope: Node, step: Step) -> list[Node]:
    return [scope] if step.kind == "*" else scope.inside.get(step.kind, [])


def _suggest(namespace: str | None, text: str, files: Sequence[ParsedFile], qualified: bool) -> list[str]:
    """Selectors that do match, and resemble the one that did not."""
    named = [file for file in files if file.namespace == namespace] or files
    pairs = [(file, node) for file in named for node in file.root.nested]
    with suppress(DocmuxError):
        step = parse(namespace, text).steps[-1]
        alike = [(file, node) for file, node in pairs if node.kind == step.kind]
        wanted = step.ranges[0].start or 0
        alike.sort(key=lambda pair: abs(int(pair[1].selector.partition(".")[2]) - wanted))
        if alike:
            return [_label(*pair, qualified) for pair in alike[:SUGGESTIONS]]
    labels = [_label(*pair, qualified) for pair in pairs]
    return nearest_names(text, labels, SUGGESTIONS) or labels[:SUGGESTIONS]

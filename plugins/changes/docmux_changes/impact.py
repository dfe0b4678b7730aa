"""The lines of a project that changes touch. Each use is followed through both versions, step by step."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from docmux import DocmuxError, Language, Root, Symbol, Use, check_cancelled, clip, source_files
from docmux_changes.calls import call_changes, deprecated_parameters
from docmux_changes.model import EFFECTS, Change, Effect, Finding, Line
from docmux_changes.sides import Side, is_within
from docmux_changes.surface import Surface, deprecation

CALL = "()"
CODE_BYTES = 100
GUARDED = "These lines allow for a failure, or for other versions."
MASKED = "These lines follow a call that is gone, and break once that is mended."
OVERRIDDEN = "These lines override it, and may no longer be called."

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass
class SourceFile:
    path: str
    """From the folder that docmux serves."""
    data: bytes
    language: Language

    @cached_property
    def uses(self) -> list[Use]:
        return list(self.language.rules.uses(self.path, self.data))

    @cached_property
    def lines(self) -> list[str]:
        encoding = "utf-16" if self.data.startswith(_UTF_16) else "utf-8-sig"
        return re.split(r"\r\n?|\n", self.data.decode(encoding, "replace"))

    def may_import(self, modules: Iterable[str]) -> bool:
        """A file that does not name a package is not worth parsing."""
        words = (each if "/" in each else each.partition(".")[0] for each in modules)
        return any(each.encode() in self.data for each in words) or self.data.startswith(_UTF_16)

    def line(self, number: int) -> str:
        return "".join(self.lines[number - 1 : number])


def read_files(
    root: Root, language: Language, top: str, others: Sequence[str]
) -> tuple[list[SourceFile], list[str]]:
    """A project's own files, less those in the folders of `others`; and why any cannot be read."""
    files, problems = [], []
    for path in sorted(source_files(root, language)):
        place = os.path.join(root.real, *path.split("/"))
        if not any(place.startswith(os.path.join(each, "")) for each in others):
            try:
                shown = os.path.relpath(place, top).replace(os.sep, "/")
                files.append(SourceFile(shown, root.read_bytes(path), language))
            except DocmuxError as error:
                problems.append(f"Not read: {error}.")
    return files, problems


@dataclass(frozen=True)
class _Reached:
    """What a chain of steps leads to in each version."""

    name: str
    old: Symbol | None
    new: Symbol | None
    met: tuple[tuple[int, Change], ...] = ()
    """The changes on the way, each with the number of its step. The module's is -1."""
    builder: "_Reached | None" = None
    """If this is a method that is gone, and that gave its own type: that type, with which a chain goes on."""


@dataclass
class Impact:
    new: Side
    surface: Surface | None
    """None if only what is deprecated is looked for."""
    files: int = 0
    problems: list[str] = field(default_factory=list)
    _reached: dict[tuple[str, tuple[str, ...]], _Reached] = field(default_factory=dict)
    _calls: dict[tuple[str, tuple[str, ...]], list[Change]] = field(default_factory=dict)
    _findings: dict[object, Finding] = field(default_factory=dict)

    def findings(self, files: Sequence[SourceFile]) -> list[Finding]:
        """The gravest first."""
        sides = [self.new, *([self.surface.old] if self.surface else [])]
        modules = {module for side in sides for module in side.modules}
        for file in files:
            check_cancelled()
            if file.may_import(modules):
                try:
                    uses = [each for each in file.uses if any(is_within(each.module, one) for one in modules)]
                except (DocmuxError, RecursionError) as error:
                    self.problems.append(
                        f"Not read: {file.path}: {str(error).removeprefix(f'{file.path}: ')}."
                    )
                    continue
                self.files += any(side.root(each) for each in {use.module for use in uses} for side in sides)
                self._look_at(file, uses)
        found = [each for each in self._findings.values() if each.lines]
        for each in found:
            each.later -= each.lines
        return sorted(found, key=lambda each: (EFFECTS.index(each.effect), -len(each.lines | each.later)))

    def _look_at(self, file: SourceFile, uses: Sequence[Use]) -> None:
        imported: dict[object, Finding] = {}
        for use in sorted(uses, key=lambda each: each.role != "import"):
            code = file.line(use.line)
            for number, change in self._reach(use.module, use.steps).met:
                step = re.escape(use.steps[number]) if number >= 0 else ""
                is_last = number == len(use.steps) - 1
                # An earlier step may be on another line, which has a use of its own.
                if not (
                    is_last or use.role == "import" or (step and re.search(rf"(?<!\w){step}(?!\w)", code))
                ):
                    continue
                is_bound = not (step and re.search(rf"(?:\.|::){step}(?!\w)", code))
                if use.role != "import" and is_bound and (first := imported.get(change.key)):
                    first.later.add(_line(file, use.line))
                elif (
                    finding := self._add(change, use, _line(file, use.line), is_last)
                ) and use.role == "import":
                    imported[change.key] = finding
            for change, line in self._of_call(use):
                self._add(change, use, _line(file, line), is_last=True)

    def _add(self, change: Change, use: Use, line: Line, is_last: bool) -> Finding:
        effect: Effect
        if change.kind in ("deprecated", "default"):
            effect, caveat = "default" if change.kind == "default" else "deprecated", ""
        else:
            is_override = use.role == "override" and is_last
            doubt = "" if change.is_sure(use) else change.doubt
            met = self._reach(use.module, use.steps).met
            first = next((each for _, each in met if each.kind != "deprecated"), change)
            caveat = GUARDED if use.is_guarded else OVERRIDDEN if is_override else doubt
            caveat = caveat or (MASKED if first is not change else "")
            effect = "may break" if caveat else "breaks"
        # One symbol may be gone from two modules, and each has its own cure.
        key = change.key, caveat, change.kind == "moved" and change.name
        finding = self._findings.setdefault(key, Finding(change, effect, caveat))
        finding.lines.add(line)
        return finding

    def _of_call(self, use: Use) -> Iterator[tuple[Change, int]]:
        reached, key = self._reach(use.module, use.steps), (use.module, use.steps)
        if use.arguments is None or not reached.new:
            return
        if key not in self._calls:
            changes = call_changes(reached.name, reached.old, reached.new) if reached.old else []
            self._calls[key] = [*changes, *deprecated_parameters(reached.name, reached.new)]
        is_broken = is_shifted = False
        for change in self._calls[key]:
            is_grave, is_named = (
                change.kind not in ("default", "deprecated"),
                change.parameter in use.keywords,
            )
            # A change of order shifts every later argument, and a renamed one seems missing: only the first is news.
            is_stale = is_shifted or (is_broken and change.kind in ("required", "default"))
            if (is_named or not is_stale) and (line := change.line_in(use)):
                if is_grave and not change.doubt:
                    is_broken, is_shifted = True, is_shifted or not is_named
                yield change, line

    def _reach(self, module: str, steps: tuple[str, ...]) -> _Reached:
        if (module, steps) not in self._reached:
            self._reached[module, steps] = (
                self._step(self._reach(module, steps[:-1]), steps[-1], len(steps) - 1)
                if steps
                else self._start(module)
            )
        return self._reached[module, steps]

    def _start(self, module: str) -> _Reached:
        old, new = self.surface.old.root(module) if self.surface else None, self.new.root(module)
        module = module.removesuffix("/")
        change = deprecation(module, new) if new and new.deprecated else None
        if self.surface and old and not new:
            change = self.surface.removal(module, module.rpartition(self.surface.separator)[2], old, None)
        return _Reached(module, old, new, ((-1, change),) if change else ())

    def _step(self, at: _Reached, step: str, number: int) -> _Reached:
        if at.builder and step == CALL:
            return replace(at.builder, met=at.met)
        if not at.new or at.new.kind == "import":
            return replace(at, old=None, new=None, builder=None)
        if step == CALL:
            old, new = at.old and at.old.api.result(at.old), at.new.api.result(at.new)
            is_built = new and new.place == at.new.place
            return _Reached(at.name if is_built or not new else (old or new).name, old, new, at.met)
        name = f"{at.name}{at.new.table.language.separator}{step}" if at.name else step
        old, new = at.old and at.old.api.member(at.old, step), at.new.api.member(at.new, step)
        change = builder = None
        if not (old or new):
            # The keys of a nested literal are members of an option, whose own removal the call shows.
            old, new = at.old and _option(at.old, step), _option(at.new, step)
        elif new:
            change = deprecation(name, new) if new.deprecated else None
        elif self.surface and old and at.old:
            change = self.surface.removal(name, step, old, (at.old, at.new))
            result = old.api.result(old) if old.kind == "function" else None
            builder = at if result and result.place == at.old.place else None
        if not step.isidentifier() and new:
            name = new.name  # As for Rust's `?`.
        return _Reached(name, old, new, (*at.met, (number, change)) if change else at.met, builder)


def _option(symbol: Symbol, name: str) -> Symbol | None:
    return next(
        (each for each in symbol.api.parameters(symbol) if each.kind == "option" and each.name == name), None
    )


def _line(file: SourceFile, number: int) -> Line:
    return Line(file.path, number, clip(" ".join(file.line(number).split()), CODE_BYTES))

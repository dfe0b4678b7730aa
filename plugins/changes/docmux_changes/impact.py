"""The lines of a project that changes touch. Each use is followed through both versions, step by step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from docmux import Symbol, Use, check_cancelled
from docmux_changes.calls import call_changes, deprecated_parameters
from docmux_changes.model import EFFECTS, Change, Effect, Finding, Line
from docmux_changes.sides import Side, is_within
from docmux_changes.sources import Sources
from docmux_changes.surface import Surface, deprecation

CALL = "()"
GUARDED = "These lines allow for a failure, or for other versions."
MASKED = "These lines follow a call that is gone, and break once that is mended."
OVERRIDDEN = "These lines override it, and may no longer be called."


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
    """How many use the package."""
    _imported: dict[object, Finding] = field(default_factory=dict)
    _reached: dict[tuple[str, tuple[str, ...]], _Reached] = field(default_factory=dict)
    _calls: dict[tuple[str, tuple[str, ...]], list[Change]] = field(default_factory=dict)
    _findings: dict[object, Finding] = field(default_factory=dict)

    def findings(self, projects: Sequence[Sources], changes: Sequence[Change]) -> list[Finding]:
        """The gravest first. A file that has the name of one of the `changes` may use it through another file."""
        sides = [self.new, *([self.surface.old] if self.surface else [])]
        modules = {module for side in sides for module in side.modules}
        names = (
            name for each in changes if each.kind != "added" for name in (each.symbol.name, each.parameter)
        )
        words = {each.encode() for each in names}
        uses = []
        for sources in projects:
            for path in sources.naming(modules, words):
                check_cancelled()
                own = [
                    each for each in sources.uses(path) if any(is_within(each.module, one) for one in modules)
                ]
                self.files += any(side.root(each) for each in {use.module for use in own} for side in sides)
                uses += [(sources, path, each) for each in own]
        for sources, path, use in sorted(uses, key=lambda each: each[2].role != "import"):
            self._look_at(sources, path, use)
        found = [each for each in self._findings.values() if each.lines]
        for each in found:
            each.later -= each.lines
        return sorted(found, key=lambda each: (EFFECTS.index(each.effect), -len(each.lines | each.later)))

    def _look_at(self, sources: Sources, path: str, use: Use) -> None:
        for number, change in self._reach(use.module, use.steps).met:
            line, is_last = sources.line(path, use.line), number == len(use.steps) - 1
            if use.role == "import":
                finding = self._imported[path, change.key] = self._add(change, use, line, is_last)
                self._imported.setdefault(change.key, finding)
                continue
            code, step = sources.code(path, use.line), re.escape(use.steps[number]) if number >= 0 else "(?!)"
            # An earlier step may be on another line, which has a use of its own.
            if not (is_last or re.search(rf"(?<!\w){step}(?!\w)", code)):
                continue
            first = self._imported.get((path, change.key)) or self._imported.get(change.key)
            if first and not re.search(rf"(?:\.|::){step}(?!\w)", code):
                first.later.add(line)
            else:
                self._add(change, use, line, is_last)
        for change, number in self._of_call(use):
            self._add(change, use, sources.line(path, number), is_last=True)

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
            # Older versions often lack annotations. What a call gives now, it is taken to have given then.
            if self.surface and at.old and new and not (old or at.old.type):
                old = self.surface.earlier(new)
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

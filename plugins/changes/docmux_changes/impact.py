"""Which lines of a project the changes touch, and how gravely."""

import re
from collections.abc import Iterator, Sequence

from docmux import Use, check_cancelled
from docmux_changes.calls import call_changes, deprecated_parameters
from docmux_changes.chains import MODULE_STEP, Chains
from docmux_changes.comparison import Comparison
from docmux_changes.model import EFFECTS, Change, Effect, Finding, Line
from docmux_changes.project_files import ProjectFiles
from docmux_changes.sides import Side, is_within

GUARDED = "These lines allow for a failure, or for other versions."
MASKED = "These lines follow a call that is gone, and break once that is mended."
OVERRIDDEN = "These lines override it, and may no longer be called."


class Impact:
    def __init__(self, new: Side, comparison: Comparison | None) -> None:
        """Without a `comparison`, it looks only for uses of what is deprecated."""
        self.using_files = 0
        self._sides = [new, comparison.old] if comparison else [new]
        self._chains = Chains(new, comparison)
        self._call_changes: dict[tuple[str, tuple[str, ...]], list[Change]] = {}
        self._findings: dict[object, Finding] = {}
        self._imports: dict[object, Finding] = {}
        """The findings at imports: by path and change, and the first of each change by that alone."""

    def findings(self, projects: Sequence[ProjectFiles], changes: Sequence[Change]) -> list[Finding]:
        """The gravest first."""
        uses = self._uses(projects, changes)
        # Imports come first, as the lines that use an imported name are listed under its import.
        for files, path, use in sorted(uses, key=lambda each: each[2].role != "import"):
            self._add_steps(files, path, use)
            for change, number in self._touching_call(use):
                self._add(change, use, files.line(path, number), is_last=True)
        found = list(self._findings.values())
        for each in found:
            each.later_lines -= each.lines
        return sorted(
            found, key=lambda each: (EFFECTS.index(each.effect), -len(each.lines | each.later_lines))
        )

    def _uses(
        self, projects: Sequence[ProjectFiles], changes: Sequence[Change]
    ) -> Iterator[tuple[ProjectFiles, str, Use]]:
        modules = {module for side in self._sides for module in side.modules}
        # A file that does not name the package may still use a changed name, through another file.
        words = {
            name for each in changes if each.kind != "added" for name in (each.symbol.name, each.parameter)
        }
        for files in projects:
            for path in files.mentioning(modules, words):
                check_cancelled()
                uses = [
                    use for use in files.uses(path) if any(is_within(use.module, each) for each in modules)
                ]
                if any(side.root(module) for module in {use.module for use in uses} for side in self._sides):
                    self.using_files += 1
                yield from ((files, path, use) for use in uses)

    def _add_steps(self, files: ProjectFiles, path: str, use: Use) -> None:
        """Add the changes to the names on a use's way."""
        for number, change in self._chains.follow(use.module, use.steps).changes:
            line, is_last = files.line(path, use.line), number == len(use.steps) - 1
            if use.role == "import":
                finding = self._imports[path, change.key] = self._add(change, use, line, is_last)
                self._imports.setdefault(change.key, finding)
                continue
            code = files.code(path, use.line)
            step = "" if number == MODULE_STEP else re.escape(use.steps[number])
            # An earlier step may be on another line, which has a use of its own.
            if not is_last and not (step and re.search(rf"(?<!\w){step}(?!\w)", code)):
                continue
            is_qualified = step and re.search(rf"(?:\.|::){step}(?!\w)", code)
            imported = self._imports.get((path, change.key)) or self._imports.get(change.key)
            if imported and not is_qualified:
                imported.later_lines.add(line)
            else:
                self._add(change, use, line, is_last)

    def _touching_call(self, use: Use) -> Iterator[tuple[Change, int]]:
        """The changes to parameters that touch a call, each with its line."""
        reached, key = self._chains.follow(use.module, use.steps), (use.module, use.steps)
        if use.arguments is None or not reached.new:
            return
        if key not in self._call_changes:
            changes = call_changes(reached.name, reached.old, reached.new) if reached.old else []
            self._call_changes[key] = [*changes, *deprecated_parameters(reached.name, reached.new)]
        is_broken = is_shifted = False
        for change in self._call_changes[key]:
            is_named = change.parameter in use.keywords
            # One break brings others: a moved argument shifts those after it, and a renamed one seems missing.
            is_consequence = is_shifted or (is_broken and change.kind in ("required", "default"))
            if (is_named or not is_consequence) and (line := change.touched_line(use)):
                if change.kind not in ("default", "deprecated") and not change.doubt:
                    is_broken, is_shifted = True, is_shifted or not is_named
                yield change, line

    def _add(self, change: Change, use: Use, line: Line, is_last: bool) -> Finding:
        effect: Effect
        if change.kind == "deprecated" or change.kind == "default":
            effect, doubt = change.kind, ""
        else:
            doubt = self._doubt(change, use, is_last)
            effect = "may break" if doubt else "breaks"
        # One symbol may be gone from two modules, and each has its own cure.
        key = change.key, doubt, change.name if change.kind == "moved" else ""
        finding = self._findings.setdefault(key, Finding(change, effect, doubt))
        finding.lines.add(line)
        return finding

    def _doubt(self, change: Change, use: Use, is_last: bool) -> str:
        """Why a breaking change may not break this use. Empty if it surely does."""
        if use.is_guarded:
            return GUARDED
        if use.role == "override" and is_last:
            return OVERRIDDEN
        if change.doubt and not change.is_sure(use):
            return change.doubt
        on_the_way = self._chains.follow(use.module, use.steps).changes
        first = next((each for _, each in on_the_way if each.kind != "deprecated"), change)
        return "" if first is change else MASKED

"""Following a chain such as `kiln.Oven().door` through both versions of a package, step by step."""

from dataclasses import dataclass, replace

from docmux import Symbol
from docmux_changes.comparison import Comparison
from docmux_changes.model import Change, deprecation
from docmux_changes.sides import Side

CALL = "()"
MODULE_STEP = -1


@dataclass(frozen=True)
class Reached:
    """What a chain leads to in each version."""

    name: str
    old: Symbol | None
    new: Symbol | None
    changes: tuple[tuple[int, Change], ...] = ()
    """Those on the way, each after the number of its step, or `MODULE_STEP`."""
    builder: "Reached | None" = None
    """If this is a removed method that returned its own type: that type, so that the chain can go on."""


class Chains:
    def __init__(self, new: Side, comparison: Comparison | None) -> None:
        self._new, self._comparison = new, comparison
        self._reached: dict[tuple[str, tuple[str, ...]], Reached] = {}

    def follow(self, module: str, steps: tuple[str, ...]) -> Reached:
        if (module, steps) not in self._reached:
            self._reached[module, steps] = (
                self._step(self.follow(module, steps[:-1]), steps[-1], len(steps) - 1)
                if steps
                else self._start(module)
            )
        return self._reached[module, steps]

    def _start(self, module: str) -> Reached:
        comparison = self._comparison
        old, new = comparison.old.root(module) if comparison else None, self._new.root(module)
        name = module.removesuffix("/")
        change = deprecation(name, new) if new and new.deprecated else None
        if comparison and old and not new:
            change = comparison.removed_root(name, old)
        return Reached(name, old, new, ((MODULE_STEP, change),) if change else ())

    def _step(self, at: Reached, step: str, number: int) -> Reached:
        if at.builder and step == CALL:
            return replace(at.builder, changes=at.changes)
        if not at.new or at.new.kind == "import":
            return replace(at, old=None, new=None, builder=None)
        if step == CALL:
            return self._result(at, at.new)
        name = f"{at.name}{at.new.table.language.separator}{step}" if at.name else step
        old, new = at.old and at.old.api.member(at.old, step), at.new.api.member(at.new, step)
        change = builder = None
        if not (old or new):
            if (number, step) == (0, "default") and at.new.table.language.name == "node":
                return at  # A default import of a module that exports none gives the module itself.
            # The keys of a nested literal are members of an option. If that is removed, the call reports it.
            old, new = at.old and _option(at.old, step), _option(at.new, step)
        elif new:
            change = deprecation(name, new) if new.deprecated else None
        elif self._comparison and old and at.old:
            change = self._comparison.removed_member(name, step, old, at.old, at.new)
            result = old.api.result(old) if old.kind == "function" else None
            builder = at if result and result.place == at.old.place else None
        if not step.isidentifier() and new:
            name = new.name  # A step such as Rust's `?` is no part of a name.
        return Reached(name, old, new, (*at.changes, (number, change)) if change else at.changes, builder)

    def _result(self, at: Reached, called: Symbol) -> Reached:
        old, new = at.old and at.old.api.result(at.old), called.api.result(called)
        # Older versions often lack annotations. What a call gives now, it is taken to have given then.
        if self._comparison and at.old and new and not (old or at.old.type):
            old = self._comparison.old_class(new)
        name = (old or new).name if new and new.place != called.place else at.name
        return Reached(name, old, new, at.changes)


def _option(symbol: Symbol, name: str) -> Symbol | None:
    options = (each for each in symbol.api.parameters(symbol) if each.kind == "option")
    return next((each for each in options if each.name == name), None)

"""Which features a project's manifests turn on, in each crate that it builds with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from docmux_rust.conditions import features_in, holds
from docmux_rust.ecosystem.manifest import Dependency, Manifest

Edges = Mapping[Manifest, Sequence[tuple[Dependency, Manifest]]]
"""Each crate's dependencies, each with the crate that it leads to."""


@dataclass(frozen=True)
class Features:
    """One crate's, in one project."""

    on: frozenset[str]
    possible: frozenset[str]
    """Those that are on in some build: for tests, on some system or with the project's own features."""
    switches: Mapping[str, tuple[str, str]]
    """For a feature, the direct dependency and the feature of that which turn it on."""

    def allow(self, predicate: str, added: str = "") -> bool | None:
        """Whether a predicate holds with them, and the feature `added`. None if that depends on the build."""

        def is_set(option: str) -> bool | None:
            if not (name := "".join(features_in(option))):
                return None
            if name == added or name in self.on:
                return True
            return None if name in self.possible else False

        return holds(predicate, is_set)

    def command_for(self, predicate: str) -> str:
        """The `cargo add` that may make a predicate hold. Empty if no one feature would."""
        for name in features_in(predicate):
            if name in self.switches and self.allow(predicate, name) is not False:
                dependency, feature = self.switches[name]
                return f"cargo add {dependency} -F {feature}"
        return ""


def resolve_features(edges: Edges, members: Sequence[Manifest]) -> dict[Manifest, Features]:
    """`members` are the project's own crates."""
    on, possible = _enabled(edges, members, in_any_build=False), _enabled(edges, members, in_any_build=True)
    switches = {each: dict[str, tuple[str, str]]() for each in edges}
    for _, direct in (edge for member in members for edge in edges[member]):
        switches[direct] |= {name: (direct.name, name) for name in direct.features}
        # A facade passes its features on to the crate that it stands for.
        targets = {each.key: target for each, target in edges[direct]}
        for name, entries in direct.features.items():
            for key, slash, inner in (each.partition("/") for each in entries):
                if slash and key in targets and (inner == name or inner not in switches[targets[key]]):
                    switches[targets[key]][inner] = direct.name, name
    return {each: Features(frozenset(on[each]), frozenset(possible[each]), switches[each]) for each in edges}


def _enabled(edges: Edges, members: Sequence[Manifest], in_any_build: bool) -> dict[Manifest, set[str]]:
    """Those of a plain build on every system, or of any build at all: for tests, or with `--features`."""
    features: dict[Manifest, set[str]] = defaultdict(set)
    # `dep:x` stands for an optional dependency that is in use, and the empty name for the crate itself.
    pending = [
        (each, name) for each in members for name in ("", "default", *(each.features if in_any_build else ()))
    ]
    for manifest, name in pending:
        own = features[manifest]
        if name in own:
            continue
        own.add(name)
        pending += [(manifest, each) for each in manifest.features.get(name, ())]
        key, slash, _ = name.partition("/")
        if slash and not key.endswith("?"):
            pending += [(manifest, f"dep:{key}"), (manifest, key)]
        for dependency, target in edges.get(manifest, ()):
            is_concerned = key.removeprefix("dep:").rstrip("?") in ("", dependency.key)
            is_used = not dependency.is_optional or f"dep:{dependency.key}" in own
            if is_concerned and is_used and (in_any_build or dependency.is_always):
                starts = f"{dependency.key}/", f"{dependency.key}?/"
                passed = [each.partition("/")[2] for each in own if each.startswith(starts)]
                pending += [(target, each) for each in ("", *dependency.features, *passed)]
    return features

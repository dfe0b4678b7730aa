"""Which features a project's manifests turn on, in each crate that it builds with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from docmux_rust.ecosystem.manifest import Dependency, Manifest

Graph = Mapping[Manifest, Sequence[tuple[Dependency, Manifest]]]


def enabled(graph: Graph, members: Sequence[Manifest], at_most: bool) -> dict[Manifest, set[str]]:
    """Those of a plain build on any system. With `at_most`, those of any build: for tests, or with `--features`."""
    features: dict[Manifest, set[str]] = defaultdict(set)
    # `dep:x` stands for an optional dependency that is in use, and the empty name for the crate itself.
    pending = [
        (each, name) for each in members for name in ("", "default", *(each.features if at_most else ()))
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
        for dependency, target in graph.get(manifest, ()):
            is_concerned = key.removeprefix("dep:").rstrip("?") in ("", dependency.key)
            is_used = not dependency.is_optional or f"dep:{dependency.key}" in own
            if is_concerned and is_used and (at_most or dependency.is_always):
                starts = f"{dependency.key}/", f"{dependency.key}?/"
                passed = [each.partition("/")[2] for each in own if each.startswith(starts)]
                pending += [(target, each) for each in ("", *dependency.features, *passed)]
    return features

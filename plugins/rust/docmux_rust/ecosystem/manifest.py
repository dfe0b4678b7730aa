"""`Cargo.toml`, with what it inherits from its workspace."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from docmux import DocmuxError, Root, fields, load_toml
from docmux_rust.conditions import is_for_other_systems

MANIFEST = "Cargo.toml"

_NAME = re.compile(r"\w[\w-]{0,99}")
_KINDS = ("dependencies", "dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies")


@dataclass(frozen=True)
class Dependency:
    key: str
    """What the manifest calls it, which differs from `name` if it is renamed."""
    name: str
    requirement: str
    folder: Path | None
    features: Sequence[str]
    """With `default`, unless that is turned off."""
    is_optional: bool
    is_always: bool
    """Whether it is for the crate's own code on every system."""
    is_for_tests: bool
    is_for_other_systems: bool


@dataclass(eq=False)
class Manifest:
    folder: Path
    content: dict[str, Any]
    workspace: "Manifest | None" = None

    @staticmethod
    def read(root: Root, folder: Path) -> "Manifest":
        return Manifest(folder, read_toml(root.beside(folder), MANIFEST))

    def stated(self, key: str) -> str:
        if fields.mapping_at(self.content, "package", key).get("workspace"):
            return fields.text_at((self.workspace or self).content, "workspace", "package", key)
        return fields.text_at(self.content, "package", key)

    @property
    def name(self) -> str:
        return self.stated("name") if _NAME.fullmatch(self.stated("name")) else ""

    @property
    def version(self) -> str:
        return self.stated("version") or "0.0.0"

    @property
    def crate(self) -> str:
        """The name that code knows its library by."""
        return (fields.text_at(self.content, "lib", "name") or self.name).replace("-", "_")

    @cached_property
    def features(self) -> dict[str, list[str]]:
        """An optional dependency is a feature too, unless some feature names it with `dep:`."""
        listed = {name: fields.texts_at(self.content, "features", name) for name in self._at("features")}
        named = {each for entries in listed.values() for each in entries}
        optional = (each.key for each in self.dependencies if each.is_optional)
        return {key: [f"dep:{key}"] for key in optional if f"dep:{key}" not in named} | listed

    @cached_property
    def dependencies(self) -> list[Dependency]:
        return [each for each in self._dependencies() if _NAME.fullmatch(each.name)]

    def _dependencies(self) -> Iterator[Dependency]:
        for target, table in [("", self.content), *self._at("target").items()]:
            for kind in _KINDS:
                for key, stated in fields.mapping_at(table, kind).items():
                    own = whole = _as_table(stated)
                    home = self
                    if own.get("workspace"):
                        home = self.workspace or self
                        whole = _as_table(home._at("workspace", "dependencies").get(key))
                    has_default = any(_default_features(each) for each in (whole, own)) or (
                        _default_features(whole) is None
                    )
                    features = [*fields.texts_at(whole, "features"), *fields.texts_at(own, "features")]
                    yield Dependency(
                        key,
                        fields.text_at(whole, "package") or key,
                        fields.text_at(whole, "version"),
                        folder_at(home.folder, fields.text_at(whole, "path")),
                        [*features, "default"] if has_default else features,
                        is_optional=own.get("optional") is True,
                        is_always=table is self.content and kind == "dependencies",
                        is_for_tests=kind.startswith("dev"),
                        is_for_other_systems=is_for_other_systems(target),
                    )

    def _at(self, *keys: str) -> dict[str, Any]:
        return fields.mapping_at(self.content, *keys)


def folder_at(start: Path, path: str) -> Path | None:
    return Path(os.path.normpath(start / path)) if path and "\0" not in path else None


def read_toml(root: Root, path: str) -> dict[str, Any]:
    """What it gives is shared, and must not be changed."""
    root.stamp(path)
    text = root.read_text(path)
    try:
        return _loaded(text)
    except DocmuxError as error:
        raise DocmuxError(f"{path}: {error}") from None


def optional_toml(root: Root, path: str) -> dict[str, Any]:
    return read_toml(root, path) if root.stamp(path) else {}


@lru_cache(2048)
def _loaded(text: str) -> dict[str, Any]:
    return load_toml(text)


def _as_table(stated: object) -> dict[str, Any]:
    return {"version": stated} if isinstance(stated, str) else fields.mapping_at(stated)


def _default_features(table: dict[str, Any]) -> object:
    return table.get("default-features", table.get("default_features"))

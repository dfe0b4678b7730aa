"""`Cargo.toml`, with what it inherits from its workspace."""

import os
import re
from collections.abc import Sequence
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

    @property
    def crate(self) -> str:
        """The name that the dependent's code knows it by."""
        return self.key.replace("-", "_")


@dataclass(eq=False)
class Manifest:
    folder: Path
    content: dict[str, Any]
    workspace: "Manifest | None" = None

    @staticmethod
    def read(root: Root, folder: Path) -> "Manifest":
        return Manifest(folder, read_toml(root.beside(folder), MANIFEST))

    def stated(self, key: str) -> str:
        """A text under `[package]`, its own or inherited."""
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
        found = (
            self._dependency(key, stated, kind, target)
            for target, table in [("", self.content), *self._at("target").items()]
            for kind in _KINDS
            for key, stated in fields.mapping_at(table, kind).items()
        )
        return [each for each in found if _NAME.fullmatch(each.name)]

    def _dependency(self, key: str, stated: object, kind: str, target: str) -> Dependency:
        """`kind` is the name of its table, and `target` the system that this is for, if any."""
        own = whole = _as_table(stated)
        home = self
        if own.get("workspace"):
            home = self.workspace or self
            whole = _as_table(home._at("workspace", "dependencies").get(key))
        features = [*fields.texts_at(whole, "features"), *fields.texts_at(own, "features")]
        # A member may turn on the default features that its workspace turns off, but not the reverse.
        if _default_features(whole) is not False or _default_features(own):
            features.append("default")
        return Dependency(
            key,
            fields.text_at(whole, "package") or key,
            fields.text_at(whole, "version"),
            folder_at(home.folder, fields.text_at(whole, "path")),
            features,
            is_optional=own.get("optional") is True,
            is_always=not target and kind == "dependencies",
            is_for_tests=kind.startswith("dev"),
            is_for_other_systems=is_for_other_systems(target),
        )

    def _at(self, *keys: str) -> dict[str, Any]:
        return fields.mapping_at(self.content, *keys)


def folder_at(start: Path, path: str) -> Path | None:
    return Path(os.path.normpath(start / path)) if path and "\0" not in path else None


def read_toml(root: Root, path: str) -> dict[str, Any]:
    """A file's content, which is cached and so must not be changed."""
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

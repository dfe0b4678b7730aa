"""A Node package's `package.json`: the modules that it lets users import, and their declaration files."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docmux import fields
from docmux_node.ranges import satisfies

MANIFEST = "package.json"
SUFFIXES = (".d.ts", ".d.mts", ".d.cts")
SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
DECLARATIONS = "**/*.d.{ts,mts,cts}"

_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
# Without `exports` any file can be imported, but those in such a folder are not meant to be.
_INTERNAL = re.compile(r"(?:dist|lib|build|src|out|es|esm|cjs|ts\d[\d.]*|tests?)/")
MAX_NESTING = 20


def stem(path: str) -> str:
    return _EXTENSION.sub("", path)


def import_name(name: str) -> str:
    """`@types/a__b` declares `@a/b`."""
    declared = name.removeprefix("@types/")
    return "@" + declared.replace("__", "/") if declared != name and "__" in declared else declared


@dataclass
class Manifest:
    fields: dict[str, Any]
    typescript: str = ""
    """The project's version of TypeScript. Without one, the newest is assumed."""

    @classmethod
    def of(cls, text: str, typescript: str = "") -> "Manifest":
        """If it is missing or broken it is empty, and the package is read by its files' names."""
        try:
            return cls(fields.mapping_at(json.loads(text)), typescript)
        except (ValueError, RecursionError):
            return cls({})

    @property
    def name(self) -> str:
        return import_name(fields.text_at(self.fields, "name"))

    def targets(self, subpath: str) -> list[str]:
        """The files that may be meant by `.`, `./name` or `#name`, the best first."""
        listed = fields.mapping_at(self.fields, "imports") if subpath.startswith("#") else self._exports
        if listed is None:
            mains = [fields.text_at(self.fields, key) for key in ("types", "typings", "main")]
            plain = [*filter(None, mains), "index"] if subpath == "." else [subpath]
            found = [each for path in plain for each in (*self._for_version(posixpath.normpath(path)), path)]
        else:
            key, star = _fitting(listed, subpath)
            found = [each.replace("*", star) for each in self._paths_in(listed.get(key))]
        return list(map(posixpath.normpath, found))

    def subpaths(self, paths: Collection[str]) -> list[str]:
        """What users may import, `.` first. `paths` are the package's files."""
        declared = [stem(each) for each in sorted(paths) if each.endswith(SUFFIXES)]
        if (exports := self._exports) is None:
            names = (each for each in self._importable(paths, declared) if not _INTERNAL.match(f"{each}/"))
            return [".", *(f"./{each}".removesuffix("/index") for each in names)]
        found = [key for key in exports if "*" not in key and (key == stem(key) or stem(key) not in exports)]
        for key in (key for key in exports if "*" in key):
            for pattern in dict.fromkeys(map(stem, self._paths_in(exports[key]))):
                matches = (_star_match(pattern, f"./{each}") for each in declared)
                found += [key.replace("*", match) for match in matches if match]
        return sorted(found, key=lambda each: each != ".")

    def _importable(self, paths: Collection[str], declared: list[str]) -> Iterator[str]:
        """The modules beside the main one, in a package with no `exports`."""
        is_types = fields.text_at(self.fields, "name").startswith("@types/")
        scripts = {stem(each) for each in paths if not each.endswith(SUFFIXES)}
        left_out = (*self.other_versions(), *self._folders(self._versioned))
        main = stem(self.targets(".")[0])
        for each in declared:
            if (is_types or each in scripts) and each != main and not each.startswith(left_out):
                yield each
        yield from (key for key in self._versioned if "*" not in key and key == stem(key))
        yield from (posixpath.dirname(each) for each in sorted(paths) if each.endswith(f"/{MANIFEST}"))

    def other_versions(self) -> tuple[str, ...]:
        """The folders of the declarations for other versions of TypeScript."""
        every = fields.mapping_at(self.fields, "typesVersions").values()
        return tuple(
            {each for paths in every for each in self._folders(paths)} - {*self._folders(self._versioned)}
        )

    @cached_property
    def _exports(self) -> dict[str, Any] | None:
        exports = self.fields.get("exports")
        if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
            return exports
        return None if exports is None else {".": exports}

    @cached_property
    def _versioned(self) -> dict[str, Any]:
        ranges = fields.mapping_at(self.fields, "typesVersions")
        return next(
            (fields.mapping_at(ranges, each) for each in ranges if satisfies(self.typescript, each)), {}
        )

    def _for_version(self, path: str) -> list[str]:
        key, star = _fitting(self._versioned, path)
        return [each.replace("*", star) for each in fields.texts_at(self._versioned, key)]

    @staticmethod
    def _folders(paths: object) -> list[str]:
        patterns = (each.removeprefix("./") for each in fields.texts_at(paths, "*"))
        return [each.removesuffix("*") for each in patterns if each.endswith("/*")]

    def _paths_in(self, target: object) -> list[str]:
        """The paths that a type checker for Node would try: for an `import`, then for a `require`."""
        return [each for way in ("import", "require") for each in self._paths_for(target, way, 0)]

    def _paths_for(self, target: object, way: str, depth: int) -> Iterator[str]:
        if isinstance(target, str):
            yield target
        elif isinstance(target, list) and depth < MAX_NESTING:
            for each in target:
                yield from self._paths_for(each, way, depth + 1)
        elif isinstance(target, dict) and depth < MAX_NESTING:
            for condition, inner in target.items():
                is_versioned = condition.startswith("types@") and satisfies(self.typescript, condition[6:])
                if is_versioned or condition in ("types", "node", "default", way):
                    yield from self._paths_for(inner, way, depth + 1)


def _fitting(keys: Collection[str], text: str) -> tuple[str, str]:
    """The key that a text fits, and what its `*` stands for. Of several, Node takes that with the longest start."""
    if text in keys:
        return text, ""
    fitting = (key for key in keys if "*" in key and _star_match(key, text))
    key = max(fitting, key=lambda each: (each.index("*"), len(each)), default="")
    return key, _star_match(key, text)


def _star_match(pattern: str, text: str) -> str:
    """What a pattern's `*` stands for in a text. Empty if the text does not fit."""
    start, _, end = pattern.partition("*")
    return text[len(start) : len(text) - len(end)] if text.startswith(start) and text.endswith(end) else ""

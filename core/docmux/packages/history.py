"""The versions that a project has had, as far as docmux has seen them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from docmux.cache import prune, read_checked, write_checked
from docmux.errors import DocmuxError
from docmux.fetching.store import key_from
from docmux.formats.formats import Formats
from docmux.packages.ecosystem import Need, OtherVersion
from docmux.packages.kept import Kept, keep
from docmux.packages.package import Package
from docmux.packages.tables import Tables


class History:
    """For each package of one project: its version, the one before, and whether that step is still news."""

    def __init__(self, cache: Path, formats: Formats, project: str, ecosystem: str) -> None:
        self._cache, self._formats = cache, formats
        self._folder = cache / "projects" / key_from(project, ecosystem)
        self._seen: dict[str, list[str]] = read_checked(self._folder / "versions") or {}
        self.is_new = not self._seen
        """Whether the project has not been seen before."""

    def note(self, packages: Iterable[Package]) -> None:
        """Remember their versions, and tell each the one before. A missing one may be half upgraded, so it stays."""
        seen = dict(self._seen)
        own = {each.name: each for each in reversed(list(packages)) if each.version and not each.is_nested}
        for name, package in own.items():
            version, before, news = seen.get(name, (package.api_version, "", ""))
            if version != package.api_version:
                before, news = version, "news"
            seen[name] = [package.api_version, before, news]
            package.before, package.history = before, self
        self._save(seen)

    def is_news(self, package: Package) -> bool:
        return bool(package.before and self._seen[package.name][2])

    def settle(self, package: Package) -> None:
        """Its last change of version has been reported, and broke nothing."""
        self._save(self._seen | {package.name: [package.api_version, package.before, ""]})

    def keep(self, package: Package, tables: Tables) -> None:
        """Keep its API for after an upgrade, and that of its dependencies, which its names may lead into."""
        with suppress(OSError, DocmuxError):  # It can then be fetched instead.
            for each in dict.fromkeys([package, *_required(package, tables)]):
                record = self._record(each.name, each.api_version)
                parts = [each, *([each.types] if each.types and each.api_version != each.version else [])]
                if not self._is_kept(record) and all(kept := [keep(one, self._cache) for one in parts]):
                    required = [[one.name, one.api_version, _imports(one)] for one in _required(each, tables)]
                    write_checked(record, {"parts": kept, "required": required})

    def recall(self, name: str, version: str, installed: Sequence[Package]) -> OtherVersion | None:
        """A version that the project had, if it was kept."""
        if not self._is_kept(record := self._record(name, version)):
            return None
        facts = read_checked(record)
        try:
            package, *types = (Kept(self._formats, self._cache, each) for each in facts["parts"])
        except DocmuxError:
            return None
        package.types, needs = next(iter(types), None), []
        has = {(each.name, each.api_version): each for each in installed}
        requires = {}
        for dependency, its_version, modules in facts["required"]:
            if same := has.get((dependency, its_version)):
                requires[dependency] = same.manifest
            else:
                needs.append(Need(dependency, its_version, modules))
        for each in (package, *types):
            each.requires = requires
        return OtherVersion(package, needs)

    def _record(self, name: str, version: str) -> Path:
        return self._folder / key_from(name, version)

    def _is_kept(self, record: Path) -> bool:
        """It marks the files as used, so that they are not pruned."""
        facts = read_checked(record)
        try:
            for each in facts["parts"] if facts else ():
                os.utime(self._cache / "kept" / each["archive"])
        except OSError:
            return False
        return bool(facts)

    def _save(self, seen: dict[str, list[str]]) -> None:
        with suppress(OSError):  # A cache that cannot be written remembers nothing.
            if seen != self._seen:
                write_checked(self._folder / "versions", seen)
                prune(self._folder.parent)
            os.utime(self._folder)
        self._seen = seen


def _required(package: Package, tables: Tables) -> list[Package]:
    return [
        each for part in tables.with_types(package) for each in tables.required(part) if not each.is_standard
    ]


def _imports(package: Package) -> list[str]:
    return [each for each in package.modules if each]

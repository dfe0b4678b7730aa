"""The versions that a project has had, as far as docmux has seen them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from docmux.cache import read_checked, write_checked
from docmux.fetching.store import key_from
from docmux.packages.package import Package


class History:
    """For each package of one project: its version, the one before, and whether that step is still news."""

    def __init__(self, cache: Path, project: str, ecosystem: str) -> None:
        self.folder = cache / "projects" / key_from(project, ecosystem)
        self._seen: dict[str, list[str]] = read_checked(self.folder / "versions") or {}
        self.is_empty = not self._seen
        """Whether the project had not been seen before."""

    def note(self, packages: Iterable[Package]) -> None:
        """Remember their versions, and tell each the one before. A missing one may be half upgraded, so it stays."""
        seen = dict(self._seen)
        own = {each.name: each for each in reversed(list(packages)) if each.version and not each.is_nested}
        for name, package in own.items():
            version, before, news = seen.get(name, (package.api_version, "", ""))
            if version != package.api_version:
                before, news = version, "news"
            seen[name] = [package.api_version, before, news]
            package.before = before
        self._save(seen)

    def is_news(self, package: Package) -> bool:
        return bool(package.before and self._seen[package.name][2])

    def settle(self, package: Package) -> None:
        """Its last change of version has been reported, and broke nothing."""
        self._save(self._seen | {package.name: [package.api_version, package.before, ""]})

    def _save(self, seen: dict[str, list[str]]) -> None:
        with suppress(OSError):  # A cache that cannot be written remembers nothing.
            if seen != self._seen:
                write_checked(self.folder / "versions", seen)
            os.utime(self.folder)
        self._seen = seen

"""The symbol tables of a set of packages, joined as their imports join them."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from docmux.packages.package import Package
from docmux.symbols.model import Symbol
from docmux.symbols.parsing import Parser
from docmux.symbols.table import Table

_STEP_END = re.compile(r"[./:]|$")


class Tables:
    """Each package's table, made when it is first asked for. It sees no later change to their files."""

    def __init__(self, packages: Iterable[Package], parser: Parser | None = None) -> None:
        """Of two packages that are imported by one name, the earlier is preferred."""
        self.packages: list[Package] = []
        self._by_manifest: dict[str, Package] = {}
        self._parser = parser
        self._tables: dict[Package, Table | None] = {}
        self._owners: dict[Table, Package] = {}
        self._by_module: dict[str, list[Package]] = {}
        self._libraries: set[tuple[str, str]] = set()
        self.add(list(packages))

    def add(self, packages: Sequence[Package]) -> None:
        for package in [*packages, *(each.types for each in packages if each.types)]:
            if package.manifest not in self._by_manifest:
                self._by_manifest[package.manifest] = package
                self.packages.append(package)
                if package.is_standard:
                    self._libraries.add((package.project, package.written_in))
                for name in package.modules:
                    self._by_module.setdefault(name, []).append(package)

    def of(self, package: Package) -> Table | None:
        """None if its language cannot be read."""
        package = self._by_manifest[package.manifest]
        if package not in self._tables:
            files, table = package.on_disk, None
            if files.language:
                table = Table(files.language, files.code, self._parser, partial(self.imported_by, package))
                self._owners[table] = package
            self._tables[package] = table
        return self._tables[package]

    def owner(self, symbol: Symbol) -> Package:
        return self._owners[symbol.table]

    def package_of(self, table: Table) -> Package:
        return self._owners[table]

    def opened(self) -> list[Package]:
        """The packages whose tables have been made."""
        return list(self._owners.values())

    @property
    def is_outdated(self) -> bool:
        """Whether a package has looked at its files again since its table was made."""
        return any(package.on_disk.code is not table.code for table, package in self._owners.copy().items())

    @property
    def bytes_read(self) -> int:
        return sum(table.bytes_read for table in list(self._owners))

    def providing(self, name: str) -> list[Package]:
        """The packages that are imported by `name` or by a start of it, the longest first."""
        starts = [name[: end.start()] for end in _STEP_END.finditer(name)][::-1]
        # The empty name is for globals, and starts no other.
        found = (self._by_module.get(start, ()) for start in starts if start or not name)
        return list(dict.fromkeys(chain.from_iterable(found)))

    def required(self, package: Package) -> list[Package]:
        """The installed packages that it depends on."""
        return [self._by_manifest[each] for each in package.requires.values() if each in self._by_manifest]

    def with_types(self, package: Package) -> list[Package]:
        return [self._by_manifest[each.manifest] for each in (package, package.types) if each]

    def imported_by(self, importer: Package, name: str) -> list[Table]:
        """As `Table.imported` gives them."""
        required = self.required(importer)
        named = self._by_manifest.get(importer.requires.get(name, ""))
        found = [named] if named else []
        providers = [each for each in self.providing(name) if each.written_in == importer.written_in]
        found += [each for each in providers if each in required]
        # What it does not require is taken from its own project alone, and never in a second version.
        # A standard library that several projects share is listed for only the first.
        lacks_library = (importer.project, importer.written_in) not in self._libraries
        for each in providers:
            is_near = each.project == importer.project or (each.is_standard and lacks_library)
            if is_near and all(each.name != other.name for other in found):
                found.append(each)
        found = [each for one in found for each in self.with_types(one) if each is not importer]
        return [table for each in dict.fromkeys(found) if (table := self.of(each))]

"""The distributions in an environment's folders of packages."""

from collections.abc import Sequence
from pathlib import Path

from docmux import Declared, DocmuxError, Formats, Installed, Root
from docmux_python.ecosystem.distribution import Distribution
from docmux_python.ecosystem.editable import Editable
from docmux_python.ecosystem.metadata import RECORD_SUFFIXES


def read_sites(formats: Formats, root: Root, sites: Sequence[Path], declared: Declared) -> Installed:
    problems = []
    records: dict[str, Distribution] = {}
    for site in map(Root, sites):
        for folder in (name for name in root.names(site.real) if name.endswith(RECORD_SUFFIXES)):
            try:
                record = Distribution(formats, site, folder)
            except DocmuxError as error:
                problems.append(f"{error}; install that package again")
                record = None
            # Its folder is made before it is filled. Only these few are worth a watch of their own.
            if not (record and record.metadata.files) or record.name in declared.names:
                root.names(str(site.path / folder))
            if record:
                records.setdefault(record.name, record)
    packages: list[Distribution | Editable] = []
    for record in records.values():
        try:
            package = Editable(record) if record.metadata.editable else record
        except DocmuxError as error:
            problems.append(f"{record.name}: {error}")
            continue
        package.requires = {
            name: records[name].manifest for name in record.metadata.requires if name in records
        }
        packages.append(package)
    stubs = {name: each for each in records.values() if each.is_stubs for name in each.modules}
    for package in packages:
        if package not in stubs.values():
            package.types = next((stubs[name] for name in package.modules if name in stubs), None)
    served = {each.types for each in packages}
    return Installed([each for each in packages if each not in served], problems=problems)

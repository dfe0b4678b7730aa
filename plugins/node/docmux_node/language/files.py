"""Which of a package's files declare a module, or a global name. They are found as `tsc` finds them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from docmux import Symbol, Table
from docmux_node.language.merging import Parts, stored
from docmux_node.language.parsing.module import GLOBAL
from docmux_node.manifest import MANIFEST, SUFFIXES, Manifest, stem

_REFERENCE = re.compile(r"""///[ \t]*<reference\s+path\s*=\s*["']([^"'\n]+)""")
_MODULE_BLOCK = re.compile(r"""declare module ["']([^"'\n]+)""")
_GLOBAL_BLOCK = re.compile(r"global \{")
_IS_MODULE = re.compile(r"\n(?:import|export)\b")
_OUTSIDE_BLOCKS = re.compile(r"""\n(?:declare (?!module ["'])|interface |type )""")
_DECLARED = re.compile(
    r"[\n;{}/][ \t]*+(?>(?:(?:export|declare|abstract|const(?= enum)) )*)"
    r"(?:interface|var|const|let|function|namespace|module|class|type|enum|import) ([\w$]+)"
)


class Files:
    """One package's declaration files. Their text is searched for names first, so that few need be parsed."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._paths = table.code.paths
        self._found: dict[str, str | None] = {}
        self._typescript = table.code.details.get("typescript", "")
        self.name = next(iter(table.code.modules), "")
        """What it is imported by. Empty if it is no package."""
        self.is_library = "" in table.code.modules
        """Whether it is one of the language's own libraries."""
        self._folder = table.code.modules.get(self.name, "")
        self.manifest = Manifest.of(table.text(posixpath.join(self._folder, MANIFEST)), self._typescript)

    def entry(self, specifier: str) -> str | None:
        """The file that importing one of the package's own modules reads."""
        if not self.name:
            return None if specifier.startswith((".", "/")) else self._first([specifier])
        if not f"{specifier}/".startswith(f"{self.name}/"):
            return None
        return self._by_manifest("." + specifier.removeprefix(self.name))

    def imported(self, specifier: str, importer: str) -> str | None:
        """The file that an import in one of its files reads, if that is its own too."""
        if specifier.startswith("."):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), specifier))
            if target not in self._found:
                self._found[target] = self._first([target])
            return self._found[target]
        if specifier.startswith("#"):
            return self._by_manifest(specifier)
        # Whatever name it is installed under, it knows itself by that of its manifest.
        own = self.manifest.name
        return (
            self._by_manifest("." + specifier.removeprefix(own))
            if f"{specifier}/".startswith(f"{own}/")
            else None
        )

    @cached_property
    def entries(self) -> dict[str, str]:
        """Each name that users import, with its file."""
        if not self.name:
            return {} if self.is_library else {stem(path): path for path in self._declarations}
        inside = [path.removeprefix(f"{self._folder}/") for path in self._paths]
        found = {self.name + each[1:]: self._by_manifest(each) for each in self.manifest.subpaths(inside)}
        return {name: path for name, path in found.items() if path}

    @cached_property
    def ambient(self) -> dict[str, list[str]]:
        """The files that have a `declare module` block, by the name that it gives."""
        found = defaultdict(list)
        for path, (modules, _) in self._additions.items():
            for name in modules:
                found[name].append(path)
        return dict(found)

    @cached_property
    def opt_ins(self) -> dict[str, str]:
        """The files that add to another of its modules only where users import them, such as `react/canary`."""
        adding = {path for name, paths in self.ambient.items() for path in paths if self.imported(name, path)}
        if not (adding and self.name):
            return {}
        return {
            path: name
            for name, path in self.entries.items()
            if path in adding and path != self._by_manifest(".")
        }

    def blocks(self, name: str) -> Parts:
        """The package's `declare module` blocks of that name."""
        return tuple(
            each for file in self._parsed(self.ambient.get(name, ())) for each in stored(file, f'"{name}"')
        )

    def global_scopes(self, name: str = "") -> Iterator[Symbol]:
        """The scripts and `global` blocks that may declare a name; all, without one."""
        for file in self._parsed(self._globals.get(name, ()) if name else self.global_paths):
            if file.details["script"]:
                yield file
            for scope in (file, *map(file.members.__getitem__, file.details.get("blocks", ()))):
                yield from stored(scope, f'"{GLOBAL}"')

    @cached_property
    def global_paths(self) -> list[str]:
        return [path for path, (_, has_globals) in self._additions.items() if has_globals]

    @cached_property
    def _declarations(self) -> list[str]:
        left_out = self.manifest.other_versions()
        found = [path for path in self._paths if path.endswith(SUFFIXES) and not path.startswith(left_out)]
        # The oldest edition of JavaScript comes first, as later ones and the DOM only add to it.
        return sorted(found, key=lambda path: (path != "lib.es5.d.ts", not path.startswith("lib.es"), path))

    @cached_property
    def _additions(self) -> dict[str, tuple[list[str], bool]]:
        """For each file that adds to modules or to the globals: which modules, and whether to the globals."""
        found, referenced = {}, self._referenced()
        for path in dict.fromkeys([*referenced, *self._declarations]):
            text = self._table.text(path)
            is_script = not _IS_MODULE.search(f"\n{text}")
            # A script counts only if something brings it in.
            if path in referenced or not is_script:
                modules = list(dict.fromkeys(_MODULE_BLOCK.findall(text)))
                found[path] = modules, bool(is_script and text.strip()) or bool(_GLOBAL_BLOCK.search(text))
        return found

    def _referenced(self) -> dict[str, None]:
        """The main file, and all that `/// <reference path>` leads to from there."""
        if not self.name:
            return dict.fromkeys(self._declarations)
        found: dict[str, None] = {}
        main = self._by_manifest(".")
        for start in filter(None, [main, *self.entries.values()]):
            pending = [] if main and start != main and self.is_library else [start]
            for path in pending:
                if path not in found:
                    found[path] = None
                    named = _REFERENCE.findall(self._table.text(path))
                    places = (posixpath.join(posixpath.dirname(path), each) for each in named)
                    pending += filter(None, (self._first([each]) for each in places))
        return found

    @cached_property
    def _globals(self) -> dict[str, list[str]]:
        """The files that may declare each global name."""
        found = defaultdict(list)
        for path in self.global_paths:
            text = f"\n{self._table.text(path)}"
            # In a file of only `declare module` blocks, nothing is global before the first `global` block.
            if self._additions[path][0] and not _OUTSIDE_BLOCKS.search(text):
                text = text[inner.start() :] if (inner := _GLOBAL_BLOCK.search(text)) else ""
            for name in set(_DECLARED.findall(text)):
                found[name].append(path)
        return dict(found)

    def _parsed(self, paths: Iterable[str]) -> Iterator[Symbol]:
        return filter(None, map(self._table.file, paths))

    def _by_manifest(self, subpath: str) -> str | None:
        return self._first(posixpath.join(self._folder, each) for each in self.manifest.targets(subpath))

    def _first(self, targets: Iterable[str], in_folders: bool = True) -> str | None:
        """The declarations of the first of these files or folders that has any."""
        for target in map(posixpath.normpath, targets):
            suffixes = (".d.mts", *SUFFIXES) if target.endswith((".mjs", ".d.mts")) else SUFFIXES
            inside = "" if target == "." else f"{target}/"
            files = [stem(target) + each for each in suffixes]
            if in_folders and (manifest := inside + MANIFEST) in self._paths:
                mains = Manifest.of(self._table.text(manifest), self._typescript).targets(".")
                files.append(self._first((posixpath.join(target, each) for each in mains), False) or "")
            files += [f"{inside}index{each}" for each in SUFFIXES]
            if found := next((each for each in files if each in self._paths), None):
                return found
        return None

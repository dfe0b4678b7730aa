"""What the names of a Node package lead to, and which of them are public."""

import posixpath

from docmux import Globs, Root
from docmux_api.package import Definition, Found, Package, glob_of
from docmux_api.typescript import jsdoc, manifest
from docmux_api.typescript.files import INSTALLED, Files, is_installed
from docmux_api.typescript.parsing import WHOLE, Scope


class NodePackage(Package):
    language = "ts"

    def __init__(self, root: Root, folder: str) -> None:
        super().__init__(root)
        self._prefix = posixpath.join(folder, "")
        self._files = Files(self)
        self._manifest = self._files.manifest(folder)
        self._exports: dict[Scope, dict[str, Found]] = {}
        self._resolved: dict[Definition, Found] = {}

    def modules(self) -> dict[str, Found]:
        globs = Globs([f"{glob_of(self._prefix)}**/*.d.{{ts,mts,cts}}"], skip={INSTALLED})
        paths = [path.removeprefix(self._prefix) for path in sorted(self.root.walk(globs).stamps)]
        name = self._manifest.name
        targets = {
            name + each[1:]: self._manifest.targets(each) for each in self._manifest.subpaths(paths, self.has)
        }
        files = {each: self._files.first(found) for each, found in targets.items()} if name else {}
        if not any(files.values()) and not (name and is_installed(self.root)):
            # These are a project's own declarations, and no package's.
            files = {manifest.stem(path): self._files.first([self._prefix + path]) for path in paths}
        modules: dict[Definition, list[str]] = {}
        for each, file in files.items():
            if file and self.owns(file.scope.definition.path):
                modules.setdefault(file.scope.definition, []).append(each)
                for declared, scope in () if file.is_module else file.ambient.items():
                    modules.setdefault(scope.definition, []).append(declared)
        return {each: Found(module) for module, names in modules.items() for each in names if "*" not in each}

    def exports(self, definition: Definition) -> dict[str, Found]:
        scope = self._opened(definition)
        if not scope:
            return {}
        if scope.assigned:
            return {"": self._resolve(scope.assigned)}
        exports = dict(self._exported(scope))
        if default := exports.get("default"):
            # Users give a default export a name, and mostly the one that it was declared with.
            name = default.definition.name
            if default.definition.kind == "module":
                del exports["default"]
            elif name.lower() == self._manifest.name.rpartition("/")[2]:
                exports[""] = default
            elif not name.startswith("_"):
                exports.setdefault(name, default)
        return exports

    def bases(self, definition: Definition) -> list[Found]:
        scope = self._files.of(definition).outer.get(definition)
        found = (self._follow(scope, name) for name in definition.bases)
        return [each for each in found if each and each.definition.kind != "import"]

    def owns(self, path: str) -> bool:
        inner = path.removeprefix(self._prefix).split("/")
        return path.startswith(self._prefix) and inner[0] != ".." and INSTALLED not in inner

    def is_borrowed(self, name: str, definition: Definition) -> bool:
        return name.endswith(".default")

    def companions(self, path: str) -> list[str]:
        return [self._prefix + manifest.NAME, *(manifest.stem(path) + suffix for suffix in manifest.SUFFIXES)]

    def markdown(self, text: str) -> str:
        return jsdoc.to_markdown(text)

    def _exported(self, scope: Scope) -> dict[str, Found]:
        """All of a scope's exports. `export *` may go round in a circle, so each module is visited once."""
        if scope not in self._exports:
            exports = self._exports[scope] = {}
            for each, via in self._starred(scope):
                for name, definition in each.exports.items():
                    if name not in exports and not (via and name == "default"):
                        exports[name] = self._resolve(definition).after(*via)
        return self._exports[scope]

    def _starred(self, scope: Scope) -> list[tuple[Scope, tuple[Definition, ...]]]:
        """A scope, and those whose exports it passes on, each with the statements that lead there."""
        reached: list[tuple[Scope, tuple[Definition, ...]]] = [(scope, ())]
        seen = {scope}
        for each, via in reached:
            for star in each.stars:
                source = self._opened(self._resolve(star).definition)
                if source and source not in seen:
                    seen.add(source)
                    reached.append((source, (*via, star)))
        return reached

    def _opened(self, definition: Definition) -> Scope | None:
        return self._files.of(definition).inner.get(definition)

    def _member(self, owner: Found, name: str) -> Found | None:
        scope = self._opened(owner.definition)
        for each, via in self._starred(scope) if scope else ():
            if name in each.exports:
                return self._resolve(each.exports[name]).after(*owner.via, *via)
        return None

    def _follow(self, scope: Scope | None, dotted: str) -> Found | None:
        first, *rest = dotted.split(".")
        while scope and first not in scope.names:
            scope = scope.parent
        found = self._resolve(scope.names[first]) if scope else None
        for name in rest:
            found = self._member(found, name) if found else None
        return found

    def _resolve(self, definition: Definition) -> Found:
        """Where a reference leads. One that cannot be followed, or that comes back round, gives itself."""
        if definition.kind != "import":
            return Found(definition)
        if definition not in self._resolved:
            self._resolved[definition] = Found(definition)
            if found := self._referred(definition):
                self._resolved[definition] = found.after(definition)
        return self._resolved[definition]

    def _referred(self, reference: Definition) -> Found | None:
        if not reference.module:
            return self._follow(self._files.of(reference).outer[reference], reference.target)
        source = self._files.imported(reference)
        if not source:
            return None
        module = self._resolve(source.assigned) if source.assigned else Found(source.definition)
        if reference.target == WHOLE or (reference.target == "default" and source.assigned):
            return module
        return self._member(module, reference.target)

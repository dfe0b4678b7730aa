"""What the names of a Python package lead to, and which of them are public."""

import posixpath
import sys

from docmux import Root
from docmux_api.package import Definition, Found, Package
from docmux_api.python import docstrings
from docmux_api.python.layout import Home
from docmux_api.python.modules import Modules, Pair
from docmux_api.python.parsing import Module

# What these make is there for the module's own use, though its name has no underscore.
_PLUMBING = ("TypeVar", "ParamSpec", "TypeVarTuple", "getLogger")


class PythonPackage(Package):
    language = "python"

    def __init__(self, root: Root, home: Home) -> None:
        super().__init__(root)
        self._home = home
        self._modules = Modules(self, home)
        self._found: dict[tuple[str, str], Found | None] = {}
        self._bases: dict[Definition, list[Found]] = {}
        self._public: dict[str, dict[str, None]] = {}

    def modules(self) -> dict[str, Found]:
        names = self._modules.names()
        pairs = filter(None, map(self._modules.get, filter(self._modules.is_public, names)))
        modules = {pair.name: Found(pair.definition) for pair in pairs}
        for pair in filter(None, (self._modules.get(name) for name in names if "add_newdoc" in name)):
            for name, text in pair.files[0].added_docs.items():
                if found := self.find(name):
                    found.definition.text = found.definition.text or text
        return modules

    def exports(self, definition: Definition) -> dict[str, Found]:
        if definition.kind != "module":
            return {}
        pair = self._modules.by_path[definition.path][0]
        return {name: found for name in self._public_names(pair) if (found := self._look_up(pair.name, name))}

    def bases(self, definition: Definition) -> list[Found]:
        if definition not in self._bases:
            self._bases[definition] = []  # In `a = a.copy()`, the search for them comes back to `a`.
            self._bases[definition] = self._find_bases(definition)
        return self._bases[definition]

    def _find_bases(self, definition: Definition) -> list[Found]:
        module = self._modules.by_path[definition.path][0].name
        found = (self._follow(module, name) for name in definition.bases)
        classes = [each for each in found if each and each.definition.kind == "class"]
        # An instance stands for its class only at the top, as a framework's `request` does.
        is_prominent = module.count(".") <= self._home.name.count(".") + 1
        return classes if definition.kind == "class" or is_prominent else []

    def owns(self, path: str) -> bool:
        # `_name` beside `name` is the private half of one package.
        folder, name = posixpath.split(self._home.place)
        places = self._home.place, posixpath.join(folder, f"_{name}")
        return not name or any(path.startswith((f"{place}/", f"{place}.py")) for place in places)

    def is_borrowed(self, name: str, definition: Definition) -> bool:
        home = self._modules.by_path[definition.path][0].name
        return name != home and not f"{home}.".startswith(name.rpartition(".")[0] + ".")

    def companions(self, path: str) -> list[str]:
        if path not in self.stamps:
            self._modules.read(path)
        own = path.startswith(self._home.place)
        return self.files_on_the_way(self._modules.name_of(path) if own else self._home.name)

    def markdown(self, text: str) -> str:
        return docstrings.to_markdown(text)

    def files_on_the_way(self, name: str) -> list[str]:
        """The files, present or not, that an import of the module would read."""
        parts = name.split(".")
        above = [self._modules.candidates(".".join(parts[:count]))[:2] for count in range(1, len(parts))]
        return [path for paths in (*above, self._modules.candidates(name)) for path in paths]

    def find(self, name: str) -> Found | None:
        """What a full dotted name leads to, public or not."""
        parts = name.split(".")
        for count in range(len(parts), 0, -1):
            if pair := self._modules.get(".".join(parts[:count])):
                return self._descend(Found(pair.definition), parts[count:])
        return None

    def member(self, owner: Found, name: str) -> Found | None:
        if owner.definition.kind == "module":
            found = self._look_up(self._modules.by_path[owner.definition.path][0].name, name)
            return found.after(*owner.via) if found else None
        classes = [owner.definition]
        for each in classes:
            if name in each.members:
                return Found(each.members[name], owner.via)
            classes += [base.definition for base in self.bases(each) if base.definition not in classes]
        return None

    def _descend(self, found: Found | None, names: list[str]) -> Found | None:
        for name in names:
            found = self.member(found, name) if found else None
        return found

    def _follow(self, module: str, dotted: str) -> Found | None:
        first, *rest = dotted.split(".")
        return self._descend(self._look_up(module, first), rest)

    def _look_up(self, module: str, name: str) -> Found | None:
        """What `from module import name` gives. An import that cannot be followed gives itself."""
        key = module, name
        if key not in self._found:
            # An import that comes back round to this name can only mean the submodule.
            has_folder = (pair := self._modules.get(module)) is None or pair.is_package
            submodule = self._modules.get(f"{module}.{name}") if module and has_folder else None
            self._found[key] = Found(submodule.definition) if submodule else None
            bound = [found for file in (pair.files if pair else ()) if (found := self._bound(file, name))]
            if bound:
                self._found[key] = _merged(bound[0], bound[-1])
        return self._found[key]

    def _bound(self, file: Module, name: str) -> Found | None:
        if definition := file.names.get(name):
            return self._resolve(definition)
        sources = self._modules.starred(file)[::-1]
        offering = [(star, pair) for star, pair in sources if name in self._public_names(pair)]
        # With no `__all__`, a star also brings what the module itself only imports.
        for star, pair in offering or [(star, pair) for star, pair in sources if not _has_whole_all(pair)]:
            if found := self._look_up(pair.name, name):
                return found.after(star)
        return None

    def _resolve(self, definition: Definition) -> Found:
        found = None
        if definition.kind == "import":
            source = self._modules.imported(definition)
            if definition.target:
                found = self._look_up(source, definition.target)
            elif pair := self._modules.get(source):
                found = Found(pair.definition)
        elif definition.target and not definition.text:
            found = self._follow(self._modules.by_path[definition.path][0].name, definition.target)
            # Two constants with one value are still two things.
            if found and found.definition.kind in ("variable", "import"):
                found = None
        return found.after(definition) if found else Found(definition)

    def _public_names(self, pair: Pair) -> dict[str, None]:
        if pair.name not in self._public:
            names = self._public[pair.name] = {}
            lists = [file for file in pair.files if file.listed is not None]
            for file in lists:
                names |= dict.fromkeys(file.listed or ())
            if all(file.computed for file in lists):
                for file in pair.files:
                    names |= dict.fromkeys(name for name in self._implied(pair, file) if name[0] != "_")
        return self._public[pair.name]

    def _implied(self, pair: Pair, file: Module) -> list[str]:
        """The names that a module offers where `__all__` does not say."""
        names = [name for _, source in self._modules.starred(file) for name in self._public_names(source)]
        only_imports = all(
            each.kind == "import" or (each.kind == "variable" and name.endswith("__"))
            for name, each in file.names.items()
        )
        for name, each in file.names.items():
            if each.kind != "import":
                is_public = not any(base.endswith(_PLUMBING) for base in each.bases)
            else:
                top = self._modules.imported(each).partition(".")[0]
                is_own = top.lstrip("_") == pair.name.partition(".")[0].lstrip("_")
                is_standard = top in sys.stdlib_module_names
                is_passed_on = (is_own and pair.is_package) or (only_imports and not is_standard)
                is_marked = each.signatures[0].endswith(f" {name} as {name}")
                is_public = is_marked or (is_passed_on and bool(each.target))
            if is_public:
                names.append(name)
        return names


def _has_whole_all(pair: Pair) -> bool:
    """Whether the module has an `__all__` that is written out, and not computed."""
    return any(file.listed is not None and not file.computed for file in pair.files)


def _merged(source: Found, stub: Found) -> Found:
    """One definition for what a name is in a module's source, which has the text, and its stub, with the types."""
    written, declared = source.definition, stub.definition
    if written is declared or declared.kind == "import" or "module" in (written.kind, declared.kind):
        return stub if written.kind == "import" else source
    if written.kind == "import" or (written.kind == "variable" and declared.kind != "variable"):
        declared.text = declared.text or written.text
        return stub.after(*source.via)
    if declared.path.endswith(".pyi"):
        _add_types(written, declared)
    return Found(written, (*stub.via, declared, *source.via))


def _add_types(written: Definition, declared: Definition) -> None:
    written.text = written.text or declared.text
    hides_values = declared.kind == "variable" or any("..." in each for each in declared.signatures)
    if written.kind == declared.kind:
        written.signatures = [*(written.signatures if hides_values else ()), *declared.signatures]
    for name, member in declared.members.items():
        if written.members.setdefault(name, member) is not member:
            _add_types(written.members[name], member)

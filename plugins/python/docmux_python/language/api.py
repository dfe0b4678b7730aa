"""A Python package's symbols, as users reach them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from docmux import Api, Code, Root, Symbol, Table, Use
from docmux_python.language import annotations, calls, gaps, layout
from docmux_python.language.added_docs import AddedDocs
from docmux_python.language.classes import Class, class_of
from docmux_python.language.docstrings.markdown import to_markdown
from docmux_python.language.docstrings.sections import is_kwargs
from docmux_python.language.files import BUILTINS, is_standard
from docmux_python.language.modules import Modules, module_of
from docmux_python.language.parsing.module import parse
from docmux_python.language.uses.values import uses_among

_VALUES = ("variable", "parameter", "option")
_NAMED_TUPLE = "_typeshed._type_checker_internals", "NamedTupleFallback"
_IMPLIED = [
    ("module", ("types", "ModuleType")),
    ("class", (BUILTINS, "object")),
    ("class", (BUILTINS, "type")),
    ("TypedDict", (BUILTINS, "dict")),
    ("NamedTuple", _NAMED_TUPLE),
    ("namedtuple", _NAMED_TUPLE),
]
"""The classes whose members a kind of thing has, though no base says so. They are found, but not listed."""


class PythonApi(Api):
    parse = staticmethod(parse)
    markdown = staticmethod(to_markdown)

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.modules = Modules(table)
        self._added_docs = AddedDocs(self.modules)
        self._completed: dict[Symbol, Symbol] = {}
        self._members: dict[Symbol, Mapping[str, Symbol]] = {}
        self._calls: dict[Symbol, calls.Call] = {}

    def roots(self) -> Iterable[str]:
        files, tops = self.modules.files, list(self.table.code.modules)
        names = [(name, True) for name in tops if all(map(_is_public, name.split("."))) or not name]
        for name, _ in names:
            children = files.children.get(name, {}) if name else {}
            names += [(f"{name}.{step}", has) for step, has in children.items() if _is_public(step)]
        return list(dict.fromkeys(name for name, has_file in names if has_file))

    def root(self, name: str) -> Symbol | None:
        name = name or (BUILTINS if "" in self.table.code.modules else "")
        module = self.modules.get(name) if self.modules.files.top_of(name) else None
        return module.symbol if module else None

    def members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        if symbol not in self._members:
            self._members[symbol] = self._list_members(symbol)
        return self._members[symbol]

    def _list_members(self, symbol: Symbol) -> Mapping[str, Symbol]:
        if symbol.kind == "module":
            module = module_of(symbol)
            names = [*module.exports().run(), *filter(_is_public, module.submodules())]
            return {name: found for name in names if (found := self.member(symbol, name))}
        target = self._listed_class(symbol)
        members = class_of(target).members().run() if target else {}
        return members | {
            name: _complete(each) for name, each in members.items() if not each.text or each.kind == "class"
        }

    def member(self, symbol: Symbol, name: str) -> Symbol | None:
        if not name.isidentifier():
            return None
        if symbol.kind == "module":
            found = module_of(symbol).look_up(name).run() or self._implied_member({"module"}, name)
        elif target := self._class_behind(symbol):
            found = class_of(target).member(name) or _of_metaclass(symbol, name)
            if not found:
                kinds = {"class"}.union(*(each.base_names for each in class_of(target).ancestry))
                found = self._implied_member(kinds, name)
        else:
            return None
        return _complete(found) if found else None

    def _implied_member(self, kinds: set[str], name: str) -> Symbol | None:
        # Every module and class has special names, but not the likes of `type.mro`.
        kinds = kinds if name.endswith("__") else kinds - {"module", "class"}
        for kind, (module_name, holder_name) in _IMPLIED:
            module = self.modules.get(module_name) if kind in kinds else None
            holder = module.look_up(holder_name).run() if module else None
            if holder and holder.kind == "class" and (found := class_of(holder).member(name)):
                return found
        return None

    def parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        return self._call(symbol).parameters

    def unexpanded(self, symbol: Symbol) -> Sequence[str]:
        reasons: list[str] = []
        if symbol.kind == "module":
            reasons += gaps.of_module(module_of(symbol))
        elif symbol.kind == "import":
            reasons.append(gaps.of_import(symbol))
        elif target := self._listed_class(symbol):
            reasons += gaps.of_class(class_of(target))
        if self._call(symbol).open_kwargs:
            reasons += [*self.open_options(symbol), *gaps.of_generated(module_of(symbol))]
        return list(dict.fromkeys(reasons))

    def open_options(self, symbol: Symbol) -> Sequence[str]:
        if keywords := self._call(symbol).open_kwargs:
            return [f"`**{keywords}` may take options that are not listed."]
        if typed := next(filter(is_kwargs, self.parameters(symbol)), None):
            return [f"`**{typed.name}` takes any keyword when it runs, though its type does not."]
        if symbol.kind == "class" and not calls.constructor_holder(class_of(symbol)):
            made = gaps.of_class(class_of(symbol))
            return ["Its constructor is not known."] if any(made) and not self.parameters(symbol) else []
        adapter = self._called(symbol).details.get("adapter")
        return [f"`@{adapter}` may take more than is listed."] if adapter else []

    def doubts(self, symbol: Symbol, earlier: Symbol) -> Sequence[str]:
        now = self._listed_class(symbol)
        was = earlier.api._listed_class(earlier) if isinstance(earlier.api, PythonApi) else None
        if now and was:
            return list(gaps.of_class_since(class_of(now), class_of(was)))
        return super().doubts(symbol, earlier)

    def positions(self, symbol: Symbol) -> Sequence[Sequence[Symbol]]:
        # Where there are only overloads, the parameters are those of them all.
        if symbol.kind not in ("function", "class") or "overload" in self._called(symbol).details:
            return []
        given = [each for each in self.parameters(symbol) if each.kind == "parameter"]
        return [[each for each in given if each.passing != "name" and not is_kwargs(each)]]

    def _called(self, symbol: Symbol) -> Symbol:
        """A class's constructor, or else the symbol itself."""
        holder = calls.constructor_holder(class_of(symbol)) if symbol.kind == "class" else None
        return (calls.constructor_in(holder) if holder else None) or symbol

    def resolve(self, symbol: Symbol, name: str) -> Symbol | None:
        found = annotations.resolve(symbol, annotations.named_type(name))
        return _complete(found) if found and found.kind != "import" else None

    def result(self, symbol: Symbol) -> Symbol | None:
        if symbol.kind == "class":
            return symbol
        called = self.member(symbol, "__call__") if symbol.kind in _VALUES else symbol
        found = annotations.result_of(called) if called and called.kind == "function" else None
        return _complete(found) if found else None

    def is_borrowed(self, name: str, symbol: Symbol) -> bool:
        defined_in = module_of(symbol).name
        module, dot, _ = name.rpartition(".")
        return bool(dot) and name != defined_in and not f"{defined_in}.".startswith(f"{module}.")

    @staticmethod
    def uses(files: Mapping[str, bytes]) -> Callable[[str], Iterable[Use]]:
        return uses_among(files)

    @staticmethod
    def code_around(root: Root, path: str) -> Code | None:
        code = layout.code_of(root, layout.top_package_of(root, path))
        return replace(code, paths=code.paths | {path})

    @staticmethod
    def code_named(root: Root, name: str) -> Code | None:
        top = layout.find(root, name) if name else None
        return layout.code_of(root, top) if top else None

    def _class_behind(self, symbol: Symbol) -> Symbol | None:
        if symbol.kind in _VALUES:
            return annotations.type_of(symbol)
        return symbol if symbol.kind == "class" else None

    def _listed_class(self, symbol: Symbol) -> Symbol | None:
        """The class whose members are listed for it. Nobody who reads of a string wants the methods of `str`."""
        target = self._class_behind(symbol)
        is_plain = target and is_standard(target) and module_of(target) is not module_of(symbol)
        return None if is_plain else target

    def _call(self, symbol: Symbol) -> calls.Call:
        if symbol not in self._calls:
            self._calls[symbol] = calls.call_of(symbol)
        return self._calls[symbol]

    def complete(self, symbol: Symbol) -> Symbol:
        """One of its symbols, with what its constructor, its bases and other files say of it."""
        if symbol not in self._completed:
            whole = self._added_docs.given_to(annotations.method_behind(symbol) or symbol)
            self._completed[symbol] = _with_constructor(whole) if symbol.kind == "class" else whole
        return self._completed[symbol]


def _complete(symbol: Symbol) -> Symbol:
    api = symbol.api
    assert isinstance(api, PythonApi)
    return api.complete(symbol)


def _with_constructor(symbol: Symbol) -> Symbol:
    """A class with its constructor's signature and text, and its base's text if it has none."""
    target = class_of(symbol)
    holder, text = calls.constructor_holder(target), symbol.text
    if not text and (described := target.ancestors_with(_has_text).run()):
        # Another package's base, such as a framework's, says nothing of this class.
        text = described[0].symbol.text if described[0].symbol.table is symbol.table else ""
    # What every exception or dict takes is no news.
    is_telling = holder and (holder.module is target.module or not is_standard(holder.symbol))
    constructor = calls.constructor_in(holder) if holder and is_telling else None
    if not constructor:
        return replace(symbol, text=text)
    own = symbol.members.get(constructor.name) if holder is target else None
    return replace(
        symbol,
        text=f"{text}\n\n{own.text}".strip() if own else text,
        signatures=[*symbol.signatures, *constructor.signatures],
        deprecated=symbol.deprecated or (own.deprecated if own else ""),
    )


def _of_metaclass(symbol: Symbol, name: str) -> Symbol | None:
    for each in class_of(symbol).ancestors_with(_metaclass).run()[:1] if symbol.kind == "class" else ():
        if metaclass := annotations.class_named(each.symbol, _metaclass(each)):
            return class_of(metaclass).member(name)
    return None


def _metaclass(target: Class) -> str:
    written: str = target.symbol.details.get("keywords", {}).get("metaclass", "")
    return written


def _has_text(target: Class) -> bool:
    return bool(target.symbol.text)


def _is_public(step: str) -> bool:
    return step.isidentifier() and step[0] != "_" and step not in ("conftest", "tests")

"""One file's items as symbols.

A module's `members` also hold its imports, `impl` blocks and macro calls, told apart by `details["what"]`.
A name may be defined several times, under different conditions, so the later keys end in `#` and a number.

Other `details`, beside those that `Attributes` sets:
- a file: `faulty`, whether it has a syntax error; `read`, as in `_Reader`
- a `use`: `steps`, its path
- an `impl`: `target` and `trait`, two paths; `bounds`, if the target is a type parameter;
  `reference`, the `&` or `&mut` before the target
- a method: `method`, how it takes `self`: `&`, `&mut`, `value`, or `other` as in `self: Pin<&mut Self>`
- a struct or a variant: `literal`, whether all its fields are public
- a macro: `defines`, whether a call may add public names; `templates` or `wraps`, if its rules are plain enough
  to follow; `whole`, whether its `members` are all that a call makes
- a macro's call: `words` and `arguments`, its text; `file`, for `include!`; `parsed`, whether its items could be read
- an item inside such calls: `within`, the name and the `#![...]` of each
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from docmux import Symbol, clip, syntax
from docmux_rust.language import macros, templates
from docmux_rust.language.attributes import Attributes
from docmux_rust.language.grammar import cleaned, imports_in, name_of, path_of, tree_of
from docmux_rust.language.signatures import bounds_in, declaration, generics_of, one_line, reference_in

TYPES = ("struct", "enum", "union")
MAX_RULES = 6

_DOC = re.compile(r"//(?:/(?!/)|!)|/\*(?:\*(?![*/])|!)")
_NEEDS_NO_PUB = ("trait_item", "enum_item", "enum_variant")


def parse(path: str, data: bytes) -> tuple[Symbol, str]:
    root, reader = tree_of(cleaned(data)), _Reader()
    module = reader.module(Symbol("", "module", 1, max(root.end_point[0], 1), details={"what": "mod"}), root)
    module.details |= {"read": reader.read, "faulty": bool(reader.faults)}
    problem = "line {}: the syntax is not understood, so definitions near it may be missing"
    return module, problem.format(min(reader.faults)) if reader.faults else ""


def made_by(macro: Symbol, call: Symbol) -> Symbol:
    """A holder of the items that a call makes, by the first of the macro's templates that fits it."""
    made: list[Symbol] = []
    arguments = call.details.get("arguments", "")
    rows = arguments.split("\n")
    for pattern, body in macro.details.get("templates", ()):
        for first, last, code in templates.filled(pattern, body, arguments):
            origin = f"Made by `{call.name}!({' '.join(rows[first : last + 1]).strip()})`."
            for each in _Reader().items(tree_of(code.encode())):
                each.text = each.text or origin
                _set_lines(each, call.first_line + first, call.first_line + last)
                made.append(each)
        if made:
            break
    return Symbol("", "module", members=_keyed(each for each in made if each.details["what"] != "call"))


@dataclass
class _Reader:
    offset: int = 0
    """The lines before its tree, which may be that of a macro's arguments."""
    read: list[tuple[int, int]] = field(default_factory=list)
    """The lines of the `impl` blocks that were read, and of the items that no dependent gets."""
    faults: list[int] = field(default_factory=list)

    def module(self, symbol: Symbol, body: Node) -> Symbol:
        inner = Attributes()
        items = list(self.items(body, inner))
        symbol.members = {} if inner.is_dead else _keyed(_with_methods(items))
        return inner.apply(symbol)

    def items(
        self, body: Node | None, inner: Attributes | None = None, public: bool = False
    ) -> Iterator[Symbol]:
        """`inner` gets what is said of the enclosing item. With `public`, items need no `pub`."""
        pending, inner = Attributes(), inner or Attributes()
        for node in body.named_children if body else ():
            kind = node.type
            if kind.endswith("comment"):
                if _DOC.match(text := syntax.text_of(node)):
                    (inner if text[2] == "!" else pending).add_comment(text)
            elif kind == "inner_attribute_item":
                inner.add(syntax.text_of(node)[3:-1])
            elif kind == "attribute_item":
                pending.add(syntax.text_of(node)[2:-1])
            else:
                if pending.is_dead:
                    self.read.append(self._lines(node))
                else:
                    yield from self._item(node, pending, public)
                pending = Attributes()

    def _item(self, node: Node, attributes: Attributes, public: bool) -> Iterator[Symbol]:
        if node.type == "expression_statement":
            node = node.children[0]
        kind, body = node.type, node.child_by_field_name("body")
        # What is wrong in a function's body, or in a macro's rule, costs no definition.
        heading = [] if kind == "macro_definition" else [each for each in node.children if each != body]
        if node.is_error or any(each.has_error for each in heading if each.type != "token_tree"):
            self.faults.append(self._lines(node)[0])
        public = public or (node.child_count > 0 and node.children[0].text == b"pub")
        is_unnamed = kind == "const_item" and name_of(node) == "_"
        if kind in ("macro_invocation", "foreign_mod_item") or is_unnamed:
            conditions = Attributes(details={"cfg": attributes.details.get("cfg", [])})
            yield from map(conditions.apply, self._held_by(node, body))
            return
        if kind in ("use_declaration", "extern_crate_declaration"):
            symbols = list(self._imports(node))
        else:
            symbols = list(filter(None, [self._definition(node, body, public)]))
        for symbol in symbols:
            symbol.details["public"] = public
            _obey_attributes(attributes.apply(symbol))
            yield symbol

    def _held_by(self, node: Node, body: Node | None) -> Iterator[Symbol]:
        """The items in a macro's call, an `extern` block or a `const _`, which belong to the module around it."""
        if node.type == "macro_invocation":
            return self._call(node)
        if node.type == "foreign_mod_item":
            return self.items(body)
        # Of what a `const _` holds, only an `impl` has any effect outside it.
        inside = _Reader(self.offset, self.read).items(node.child_by_field_name("value"))
        return (each for each in inside if each.details["what"] == "impl")

    def _definition(self, node: Node, body: Node | None, public: bool) -> Symbol | None:
        kind, name = node.type, name_of(node)
        what = kind.removesuffix("_item")
        if kind == "impl_item":
            return self._impl(node, body)
        if not name.isidentifier():
            return None
        if kind == "macro_definition":
            return self._macro(node, name)
        if kind == "mod_item":
            module = Symbol(name, "module", *self._lines(node), details={"what": "mod", "inline": bool(body)})
            return self.module(module, body) if body else module
        is_type = what in (*TYPES, "trait", "type", "associated_type")
        if not (public or is_type):
            return None
        symbol = Symbol(name, "class" if is_type else "variable", *self._lines(node), details={"what": what})
        symbol.type = one_line(node.child_by_field_name("return_type") or node.child_by_field_name("type"))
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        is_whole = not body or is_tuple or kind == "enum_variant"
        symbol.signatures = [declaration(node, None if is_whole else body)]
        if generics := generics_of(node):
            symbol.details["generics"] = list(generics)
        if what.startswith("function"):
            self._function(symbol, node)
        elif body and is_tuple:
            self._tuple(symbol, body, kind == "enum_variant")
        elif body:
            symbol.members = _keyed(self.items(body, public=kind in _NEEDS_NO_PUB))
            fields = sum(each.type == "field_declaration" for each in body.named_children)
            symbol.details["literal"] = what != "union" and 0 < fields == len(symbol.members)
        if what == "trait":
            symbol.bases = bounds_in(node.child_by_field_name("bounds"))
        if what == "field_declaration":
            symbol.required, symbol.passing = True, "name"
        if what in ("const", "static"):
            symbol.signatures = [clip(symbol.signatures[0], syntax.MAX_VALUE)]
        return symbol

    def _function(self, symbol: Symbol, node: Node) -> None:
        symbol.kind = "function"
        if re.match(r"(?:\w+ )*async ", symbol.signatures[0]):
            symbol.details["async"] = True
        listed = node.child_by_field_name("parameters")
        for each in listed.named_children if listed else ():
            name = syntax.field_text(each, "pattern").removeprefix("r#")
            if each.type == "self_parameter" or name == "self":
                type = syntax.field_text(each, "type")
                plain = "value" if type in ("", "Self") else "other"
                symbol.details["method"] = reference_in(type or syntax.text_of(each)) or plain
            elif each.type == "parameter":
                symbol.parameters.append(self._parameter(name, each, each.child_by_field_name("type")))

    def _tuple(self, symbol: Symbol, body: Node, public: bool) -> None:
        types = body.children_by_field_name("type")
        if public or sum(each.text == b"pub" for each in body.named_children) == len(types):
            symbol.parameters = [self._parameter(str(n), each, each) for n, each in enumerate(types)]

    def _parameter(self, name: str, node: Node, type: Node | None) -> Symbol:
        lines = self._lines(node)
        return Symbol(
            name,
            "parameter",
            *lines,
            [one_line(node)],
            type=one_line(type),
            required=True,
            passing="position",
        )

    def _impl(self, node: Node, body: Node | None) -> Symbol | None:
        self.read.append(self._lines(node))
        target, trait = (path_of(node.child_by_field_name(each)) for each in ("type", "trait"))
        if not target or any(each.type == "!" for each in node.children):
            return None
        generics = generics_of(node)
        details = {"what": "impl", "target": target, "trait": trait, "generics": list(generics)}
        details["reference"] = reference_in(syntax.field_text(node, "type"))
        if len(target) == 1 and target[0] in generics:
            details["bounds"] = generics[target[0]]
        members = _keyed(self.items(body, public=bool(trait)))
        for each in members.values() if generics else ():
            each.details["generics"] = [*generics, *each.details.get("generics", ())]
        # Its name is what a member is said to be defined in.
        return Symbol((trait or target)[-1], "class", *self._lines(node), members=members, details=details)

    def _imports(self, node: Node) -> Iterator[Symbol]:
        if node.type == "use_declaration":
            found = [(name, steps) for name, steps, _ in imports_in(node.child_by_field_name("argument"))]
        else:
            name = name_of(node)
            found = [(syntax.field_text(node, "alias") or name, ["crate"] if name == "self" else ["", name])]
        for name, steps in found:
            details = {"what": "use", "steps": steps, "extern": node.type != "use_declaration"}
            yield Symbol(name, "import", *self._lines(node), [f"use {'::'.join(steps)}"], details=details)

    def _macro(self, node: Node, name: str) -> Symbol:
        symbol = Symbol(name, "function", *self._lines(node), details={"what": "macro"})
        rules = [each for each in node.named_children if each.type == "macro_rule"]
        patterns = [one_line(each.child_by_field_name("left")) for each in rules]
        shown = [each for each in patterns if not re.match(r".\s*@", each)][:MAX_RULES] or ["(...)"]
        symbol.signatures = [clip(f"{name}!{' | '.join(shown)}", syntax.MAX_VALUE)]
        symbol.details["defines"] = macros.may_define(syntax.text_of(node))
        bodies = (syntax.field_text(each, "right")[1:-1] for each in rules)
        if plain := list(filter(None, map(templates.template, patterns, bodies))):
            symbol.details["templates"] = plain
        elif len(rules) == 1 and (body := rules[0].child_by_field_name("right")):
            code = syntax.text_of(body)[1:-1]
            if wrapping := macros.wrapping(patterns[0], code):
                wrapped = list(_Reader().items(tree_of(wrapping[0].encode())))
                added = {"text": wrapped[-1].text, **wrapped[-1].details} if wrapped else {"dead": True}
                symbol.details["wraps"] = added | {"within": wrapping[1]}
            elif macros.has_items(code):
                symbol.members = _keyed(self._inside(body, macros.without_variables_in_paths(code), [])[0])
                symbol.details["whole"] = not patterns[0][1:-1].strip()
        return symbol

    def _call(self, node: Node) -> Iterator[Symbol]:
        name = "".join(path_of(node.child_by_field_name("macro"))[-1:])
        tokens = next((each for each in node.children if each.type == "token_tree"), None)
        if not tokens or name in macros.MAKE_NOTHING:
            return
        if name in macros.CONDITIONAL:
            for predicate, branch in macros.branches(tokens):
                conditions = Attributes()
                conditions.require(predicate)
                items, faults, _ = self._inside(branch, syntax.text_of(branch)[1:-1], self.read)
                self.faults += faults
                yield from () if conditions.is_dead else map(conditions.apply, items)
            return
        code = syntax.text_of(tokens)[1:-1]
        words = sorted(set(re.findall(r'//.*|"[^"]*"|(\w+)', code)))
        details: dict[str, object] = {"what": "call", "words": words}
        items = []
        if name == "include" and (file := re.fullmatch(r'\s*"([^"]+)"\s*', code)):
            details["file"] = file[1]
        elif macros.has_items(code):
            items, faults, argument = self._inside(tokens, macros.as_items(name, code), self.read)
            details["parsed"] = not faults
            for each in items:
                each.details["within"] = [[name, argument], *each.details.get("within", ())]
        if not items:
            details["arguments"] = code
        yield Symbol(name, "import", *self._lines(node), details=details)
        yield from items

    def _inside(
        self, tokens: Node, code: str, read: list[tuple[int, int]]
    ) -> tuple[list[Symbol], list[int], str]:
        """The items in a macro's brackets, the lines that could not be parsed, and any `#![...]` before them."""
        reader = replace(self, offset=self.offset + tokens.start_point[0], read=read, faults=[])
        tree = tree_of(code.encode())
        argument = next((each for each in tree.children if each.type == "inner_attribute_item"), None)
        return list(reader.items(tree)), reader.faults, syntax.text_of(argument)[3:-1]

    def _lines(self, node: Node) -> tuple[int, int]:
        first, last = syntax.lines_of(node)
        return first + self.offset, last + self.offset


def _obey_attributes(symbol: Symbol) -> None:
    """Turn a function into a procedural macro, or a module into a primitive type, or list a type's derives."""
    details = symbol.details
    if details.get("procedural"):
        name, *helpers = details.get("derive") or [symbol.name]
        if "derive" in details:
            usage = f"#[derive({name})]"
        else:
            usage = f"#[{name}]" if len(symbol.parameters) == 2 else f"{name}!(...)"
        symbol.name, symbol.signatures, symbol.parameters, symbol.type = name, [usage, *helpers], [], ""
        details["what"] = "macro"
    elif name := details.get("rustc_doc_primitive"):
        symbol.name, symbol.kind, symbol.signatures = name, "class", [f"primitive type {name}"]
        details |= {"what": "primitive", "public": False}
    elif "derives" in details:
        symbol.signatures.append(f"#[derive({', '.join(details['derives'])})]")


def _set_lines(symbol: Symbol, first: int, last: int) -> None:
    symbol.first_line, symbol.last_line = first, last
    for each in (*symbol.members.values(), *symbol.parameters):
        _set_lines(each, first, last)


def _with_methods(items: list[Symbol]) -> Iterator[Symbol]:
    """Move the members of each inherent `impl` into its type, where that is beside it."""
    counts = Counter(each.name for each in items if each.details["what"] in TYPES)
    types = {each.name: each for each in items if each.details["what"] in TYPES and counts[each.name] == 1}
    for item in items:
        details = item.details
        if details["what"] != "impl" or details["trait"] or details["target"][0] not in types:
            yield item
            continue
        for member in item.members.values():
            for key in ("cfg", "within"):
                member.details[key] = [*details.get(key, ()), *member.details.get(key, ())]
            member.details["hidden"] = member.details.get("hidden") or details.get("hidden")
            _add(types[item.name].members, member)


def _keyed(symbols: Iterable[Symbol]) -> dict[str, Symbol]:
    members: dict[str, Symbol] = {}
    for symbol in symbols:
        _add(members, symbol)
    return members


def _add(members: dict[str, Symbol], symbol: Symbol) -> None:
    members[f"{symbol.name}#{len(members)}" if symbol.name in members else symbol.name] = symbol

"""The names of other crates that one of a project's files uses.

Beside `()` for a call, a chain has the steps `?` and `await`, which take a value out of a result and a future.
"""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from docmux import Use, syntax
from docmux_rust.conditions import split
from docmux_rust.language.grammar import SMART_POINTERS, cleaned, imports_in, name_of, path_of, tree_of

Steps = tuple[str, ...]
"""A crate's name and the steps from it. There are none for what is the project's own, or not known."""

_PATHS = ("identifier", "type_identifier", "scoped_identifier", "scoped_type_identifier")
_TYPES = ("struct_item", "enum_item", "union_item", "trait_item", "type_item", "mod_item")
_VALUES = ("function_item", "const_item", "static_item")
_UNWRAPPING = ("unwrap", "expect", "unwrap_or", "unwrap_or_else", "unwrap_or_default")
_STILL_WRAPPED = ("map_err", "context", "with_context", "ok", "ok_or", "ok_or_else")
_NOT_CRATES = ("crate", "self", "super", "clippy", "rustfmt", "diagnostic")
_PRELUDE = {
    "Ok",
    "Err",
    "Some",
    "None",
    "Option",
    "Vec",
    "String",
    "Box",
    "Default",
    "Debug",
    "Clone",
    "Copy",
}
_LINKS = ("call_expression", "field_expression", "try_expression", "await_expression")
_IGNORED = ("use_declaration", "extern_crate_declaration", "macro_definition", "lifetime", "label")
_BLOCKS = ("source_file", "block", "declaration_list")
_SCOPES = (
    *_BLOCKS,
    *_TYPES,
    *("function_item", "impl_item", "closure_expression", "match_arm", "if_expression", "while_expression"),
)


@dataclass
class _Scope:
    paths: ChainMap[str, Steps] = field(default_factory=ChainMap)
    """What a path may start with."""
    values: ChainMap[str, Steps] = field(default_factory=ChainMap)
    """The variables, each with the steps to its type, and the project's own functions."""
    globs: tuple[Steps, ...] = ()
    above: "_Scope | None" = None
    """The scope that `super` means."""

    def inner(self) -> "_Scope":
        return _Scope(self.paths.new_child(), self.values.new_child(), self.globs, self.above)


def uses_in(data: bytes) -> list[Use]:
    reader = _Reader()
    reader.visit(tree_of(cleaned(data)), _Scope())
    return reader.uses


@dataclass
class _Reader:
    uses: list[Use] = field(default_factory=list)
    fields: dict[str, dict[str, Steps]] = field(default_factory=dict)
    """The types of the fields of the file's structs."""
    offset: int = 0

    def visit(self, node: Node | None, scope: _Scope) -> Steps:
        """Note the uses in a node, and give the steps to its value."""
        if not node:
            return ()
        kind = node.type
        if kind in _PATHS or kind in ("generic_function", "generic_type_with_turbofish"):
            return self._note(self._path(node, scope), node)
        if kind in _LINKS:
            return self._chain(node, scope)
        if kind in ("reference_expression", "parenthesized_expression"):
            return self.visit(node.named_children[-1], scope)
        if kind == "struct_expression":
            return self._literal(node, scope)
        if kind in ("let_declaration", "let_condition", "parameter", "for_expression"):
            self._binding(node, scope)
        elif kind == "macro_invocation":
            self._macro(node, scope)
        elif kind == "attribute":
            self._attribute(node, scope)
        elif kind == "mod_item":
            self.visit(node.child_by_field_name("body"), _Scope(above=scope))
        elif kind in ("match_pattern", "closure_parameters"):
            guard = node.child_by_field_name("condition")
            for each in node.named_children:
                if each.type == "parameter" or each == guard:
                    self.visit(each, scope)
                else:
                    self._pattern(each, scope)
        elif kind not in _IGNORED:
            self._children(node, scope)
        return ()

    def _children(self, node: Node, outer: _Scope) -> None:
        scope = outer.inner() if node.type in _SCOPES else outer
        is_members = node.parent is not None and node.parent.type in ("impl_item", "trait_item")
        if node.type in _BLOCKS and not is_members:
            self._declare(node, scope)
        if generics := node.child_by_field_name("type_parameters"):
            scope.paths.update({name_of(each): () for each in generics.named_children})
        if node.type == "impl_item":
            own = self.fields.get("".join(path_of(node.child_by_field_name("type"))), {})
            scope.values.update({f"self.{name}": steps for name, steps in own.items()})
            self._trait_members(node, scope)
        name, otherwise = node.child_by_field_name("name"), node.child_by_field_name("alternative")
        for each in node.named_children:
            if each != name:
                self.visit(each, outer if each == otherwise else scope)

    def _declare(self, block: Node, scope: _Scope) -> None:
        """Items and imports hold in all their block, wherever they are written."""
        items = block.named_children
        for each in items:
            if each.type in (*_TYPES, *_VALUES, "macro_definition"):
                (scope.values if each.type in _VALUES else scope.paths)[name_of(each)] = ()
            elif each.type == "extern_crate_declaration" and name_of(each) != "self":
                scope.paths[syntax.field_text(each, "alias") or name_of(each)] = (name_of(each),)
        self._import([each for each in items if each.type == "use_declaration"], scope)
        for each in items:
            if each.type == "struct_item" and (body := each.child_by_field_name("body")):
                fields = [one for one in body.named_children if one.type == "field_declaration"]
                self.fields[name_of(each)] = {name_of(one): self._type(one, scope) for one in fields}

    def _import(self, declarations: list[Node], scope: _Scope) -> None:
        imports = [
            found for each in declarations for found in imports_in(each.child_by_field_name("argument"))
        ]
        # An import may start with a name that a later one binds, so those that do go last.
        bound = {name for name, steps, _ in imports if steps and name != steps[0]}
        for name, steps, node in sorted(imports, key=lambda each: "".join(each[1][:1]) in bound):
            if name == "*" and steps == ["super"] and scope.above:
                scope.paths.maps += scope.above.paths.maps
                scope.values.maps += scope.above.values.maps
                scope.globs += scope.above.globs
            elif name == "*":
                scope.globs += (self._note(self._resolve(steps, scope, is_import=True), node),)
            else:
                scope.paths[name] = self._note(self._resolve(steps, scope, is_import=True), node)
                if scope.paths[name]:
                    self.uses[-1] = replace(self.uses[-1], role="import")

    def _trait_members(self, impl: Node, scope: _Scope) -> None:
        """Note each member of a trait that an `impl` defines, as that fails if the trait loses it."""
        body, trait = impl.child_by_field_name("body"), path_of(impl.child_by_field_name("trait"))
        if body and (steps := self._resolve(trait, scope)):
            for each in body.named_children:
                if name := name_of(each):
                    self._note((*steps, name), each.child_by_field_name("name") or each)

    def _resolve(self, steps: list[str], scope: _Scope, is_import: bool = False) -> Steps:
        first, *rest = steps or ["Self"]
        if not first:
            return tuple(rest)
        if first == "super" and scope.above and rest and rest[0] in scope.above.paths:
            return self._resolve(rest, scope.above)
        # A name such as `anyhow` may be both an imported macro and its crate.
        if first in scope.paths and not (rest and scope.paths[first] == (first, first)):
            return scope.paths[first] and (*scope.paths[first], *rest)
        if first in _NOT_CRATES or first == "Self":
            return ()
        if first[0].islower() and (rest or is_import):
            return first, *rest
        # With several globs, or one of the project's own, there is no worth_saying which a name comes from.
        is_plain = len(scope.globs) == 1 and scope.globs[0] and first not in _PRELUDE
        return (*scope.globs[0], first, *rest) if is_plain else ()

    def _path(self, node: Node, scope: _Scope) -> Steps:
        for arguments in syntax.descendants(node, "type_arguments", "bracketed_type"):
            self._children(arguments, scope)
        steps = path_of(node)
        if node.type == "identifier" and steps and steps[0] in scope.values:
            return scope.values[steps[0]] and (*scope.values[steps[0]], "")
        return self._resolve(steps, scope)

    def _chain(self, node: Node, scope: _Scope) -> Steps:
        """A chain of calls and fields. A builder may have hundreds, so this does not recurse along it."""
        links = []
        while node.type in _LINKS or (
            node.type == "generic_function" and node.named_children[0].type == "field_expression"
        ):
            links.append(node)
            node = node.named_children[0]
        is_called = links[-1].type == "call_expression" and (
            node.type in _PATHS or node.type == "generic_function"
        )
        if node.type == "self" and links[-1].type == "field_expression":
            steps = scope.values.get(f"self.{syntax.field_text(links.pop(), 'field')}", ())
        else:
            steps = self._path(node, scope) if is_called else self.visit(node, scope)
        steps = tuple(filter(None, steps))
        while links:
            link = links.pop()
            if link.type == "field_expression":
                node = link.child_by_field_name("field") or link
                steps = steps and (*steps, syntax.text_of(node).removeprefix("r#"))
                if not links or links[-1].type not in ("call_expression", "generic_function"):
                    self._note(steps, node)
            elif link.type == "call_expression":
                steps = self._call(steps, node, link, scope)
            elif link.type == "generic_function":
                self.visit(link.child_by_field_name("type_arguments"), scope)
            else:
                steps = steps and (*steps, "?" if link.type == "try_expression" else "await")
        return steps

    def _call(self, steps: Steps, callee: Node, call: Node, scope: _Scope) -> Steps:
        listed = call.child_by_field_name("arguments")
        arguments = [each for each in (listed.named_children if listed else ()) if not each.is_extra]
        arguments = [each for each in arguments if each.type != "attribute_item"]
        values = [self.visit(each, scope) for each in arguments]
        if path_of(callee)[-2:] in ([each, "new"] for each in SMART_POINTERS) and values:
            return values[0]
        is_on_result = steps[-2:-1] in (("()",), ("await",))
        if is_on_result and steps[-1] in (*_UNWRAPPING, *_STILL_WRAPPED):
            # It may as well be a method of the crate's own, so it is noted too.
            self._note(steps, callee, len(arguments))
            return (*steps[:-1], "?") if steps[-1] in _UNWRAPPING else steps[:-1]
        return self._note(steps, callee, len(arguments)) and (*steps, "()")

    def _literal(self, node: Node, scope: _Scope) -> Steps:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body") or node
        steps, keywords, spreads = self._resolve(path_of(name), scope), {}, False
        for each in body.named_children:
            if each.type in ("field_initializer", "shorthand_field_initializer"):
                key = each.child_by_field_name("field") or each.named_children[-1]
                keywords[syntax.text_of(key).removeprefix("r#")] = self._line(key)
            spreads = spreads or each.type == "base_field_initializer"
            self.visit(each.named_children[-1] if each.named_children else None, scope)
        if steps:
            self.uses.append(Use(steps[0], steps[1:], self._line(name), 0, keywords, spreads))
        return steps

    def _binding(self, node: Node, scope: _Scope) -> None:
        value = tuple(filter(None, self.visit(node.child_by_field_name("value"), scope)))
        self.visit(node.child_by_field_name("alternative"), scope)
        self.visit(node.child_by_field_name("type"), scope)
        if node.type == "for_expression":
            scope, value = scope.inner(), ()
        self._pattern(node.child_by_field_name("pattern"), scope, self._type(node, scope) or value)
        self.visit(node.child_by_field_name("body"), scope)

    def _type(self, typed: Node, scope: _Scope) -> Steps:
        """The steps to the type that a node is annotated with, through references and smart pointers."""
        node = typed.child_by_field_name("type")
        while node and (node.type == "reference_type" or "".join(path_of(node)[-1:]) in SMART_POINTERS):
            arguments = node.child_by_field_name("type_arguments")
            node = arguments.named_children[0] if arguments else node.child_by_field_name("type")
        return self._resolve(path_of(node), scope) if node and node.type != "array_type" else ()

    def _pattern(self, node: Node | None, scope: _Scope, value: Steps = ()) -> None:
        if not node:
            return
        text, type = syntax.text_of(node), node.child_by_field_name("type")
        if node.type in ("identifier", "shorthand_field_identifier") and not text[:1].isupper():
            scope.values[text] = value
        elif node.type in _PATHS:
            self.visit(node, scope)
        else:
            steps = self.visit(type, scope)
            if node.type != "mut_pattern":
                value = (*value, "?") if value and syntax.text_of(type) in ("Ok", "Some") else ()
            for each in node.named_children:
                if steps and each.type == "field_pattern":
                    self._note((*steps, name_of(each)), each)
                if each != type:
                    self._pattern(each, scope, value)

    def _macro(self, node: Node, scope: _Scope) -> None:
        steps = path_of(node.child_by_field_name("macro"))
        if len(steps) > 1 or "".join(steps) in scope.paths:
            self._note(self._resolve(steps, scope), node)
        tokens = node.named_children[-1]
        # Most macros take expressions or statements. In any other's arguments a name may mean anything.
        for start, end in ((b"fn f() { [", b"] }"), (b"fn f() { ", b" }")):
            tree = tree_of(start + (tokens.text or b"")[1:-1] + end)
            if not tree.has_error:
                inner = _Reader(self.uses, self.fields, self.offset + tokens.start_point[0])
                inner.visit(tree.children[0].child_by_field_name("body"), scope)
                break

    def _attribute(self, node: Node, scope: _Scope) -> None:
        for name in _macros_in(syntax.text_of(node)):
            steps = "".join(name.split()).split("::")
            if len(steps) > 1 or steps[0] in scope.paths or steps[0][:1].isupper():
                self._note(self._resolve(steps, scope), node)

    def _note(self, steps: Steps, node: Node, arguments: int | None = None) -> Steps:
        """Note a use, and give its steps back. An empty last step marks a variable, whose mere mention is no use."""
        if steps and steps[-1]:
            self.uses.append(
                Use(steps[0], steps[1:], self._line(node.child_by_field_name("name") or node), arguments)
            )
        return steps

    def _line(self, node: Node) -> int:
        return self.offset + node.start_point[0] + 1


def _macros_in(attribute: str) -> Iterator[str]:
    """The paths of the derives or the attribute macro that an attribute may name."""
    name, _, arguments = attribute.partition("(")
    if name.strip() == "derive":
        yield from split(arguments[:-1])
    elif name.strip() == "cfg_attr":
        for each in split(arguments[:-1])[1:]:
            yield from _macros_in(each)
    elif "=" not in name:
        yield name

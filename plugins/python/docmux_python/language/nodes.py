"""Strings, names and types, from the nodes of a Python file."""

import codecs
import re
from collections.abc import Iterator
from importlib.util import decode_source

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from docmux import DocmuxError, clip, syntax

DOTTED = re.compile(r"[^\W\d][\w.]*")
text_of, field_text = syntax.text_of, syntax.field_text

_PYTHON = Language(tree_sitter_python.language())
_MARGIN = re.compile(r"\n *+(?=\S)")
_ESCAPE = re.compile(r"""\\(?:[\\'"nt\n]|x[0-9a-fA-F]{2}|u(?![dD])[0-9a-fA-F]{4})""")


def as_utf8(path: str, data: bytes) -> bytes:
    """A file's bytes as UTF-8, with `\\n` line endings."""
    try:
        return decode_source(data).encode()
    except (SyntaxError, UnicodeError, LookupError):
        raise DocmuxError(
            f"{path}: is not UTF-8 text, nor in an encoding it declares; save it as UTF-8"
        ) from None


def tree_of(source: bytes) -> Node:
    return Parser(_PYTHON).parse(source).root_node


def parts_of(node: Node | None) -> list[Node]:
    """Its named children, less the comments."""
    return [each for each in node.named_children if not each.is_extra or each.is_error] if node else []


def flat(node: Node | None, size: int = syntax.MAX_SIGNATURE) -> str:
    """A node's code on one line, with `Annotated[T, Doc(...)]` reduced to `T`."""
    if not node:
        return ""
    text = text_of(node)
    if "Doc(" in text:
        text = syntax.one_line(node, edits=_without_docs(node))
    elif "\n" in text:
        # Of a long value only the start is shown.
        start = text[: size * 20]
        text = syntax.one_line(node, node.start_byte + len(start.encode())) + ("" if start == text else "...")
    return text if len(text) <= size else clip(text, size)


def string_value(node: Node | None) -> str:
    """The text of a string literal; nothing for any other node."""
    if not node:
        return ""
    kind = node.type
    if kind in ("concatenated_string", "parenthesized_expression"):
        return "".join(map(string_value, node.named_children))
    if kind != "string":
        return ""
    opening = text_of(node.child(0))
    body = text_of(node)[len(opening) :].removesuffix(opening.lstrip("rRbBuUfFtT"))
    if "\\" not in body or "r" in opening.lower():
        return body
    return _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), body)


def strings_in(node: Node) -> list[str]:
    return list(map(string_value, syntax.descendants(node, "string", "concatenated_string")))


def docstring(statement: Node | None) -> str:
    if not statement or statement.type != "expression_statement":
        return ""
    literal = statement.child(0)
    if literal and literal.type == "binary_operator":  # A template: `"""...""" % values`.
        literal = literal.child(0)
    return cleandoc(string_value(literal))


def first_statement(body: Node | None) -> Node | None:
    first = body.named_child(0) if body and body.named_child_count else None
    return next(iter(parts_of(body)), None) if first and first.type == "comment" else first


def cleandoc(text: str) -> str:
    """As `inspect.cleandoc` has it, several times as quickly."""
    if "\n" not in text:
        return text.strip()
    text = text.expandtabs()
    if " \n" in text:
        text = "\n".join(map(str.rstrip, text.split("\n")))
    margin = min(_MARGIN.findall(text), default="\n")
    return text.replace(margin, "\n").strip()


def called_name(node: Node) -> str:
    """The `a.b` of `a.b` and of `a.b(c)`."""
    return text_of(node.child_by_field_name("function") or node)


def last_name(node: Node) -> str:
    return called_name(node).rpartition(".")[2]


def arguments_of(call: Node) -> tuple[list[Node], dict[str, Node]]:
    """Those given by position, and those given by name."""
    given = parts_of(call.child_by_field_name("arguments") or call.child_by_field_name("superclasses"))
    named = {
        field_text(each, "name"): value
        for each in given
        if each.type == "keyword_argument" and (value := each.child_by_field_name("value"))
    }
    return [each for each in given if each.type != "keyword_argument"], named


def annotated_notes(node: Node | None) -> dict[str, str]:
    """The texts in `Annotated[T, Doc(...), deprecated(...)]`, by those names."""
    if not node or b"Annotated" not in (node.text or b""):
        return {}
    calls = syntax.descendants(node, "call")
    return {last_name(each): cleandoc("".join(map(string_value, arguments_of(each)[0]))) for each in calls}


def _without_docs(node: Node) -> Iterator[tuple[Node, str]]:
    for each in syntax.descendants(node, "generic_type", "subscript"):
        name, *arguments = parts_of(each)
        if each.type == "generic_type" and arguments:
            arguments = parts_of(arguments[0])
        if last_name(name) == "Annotated" and arguments:
            yield each, syntax.one_line(arguments[0])

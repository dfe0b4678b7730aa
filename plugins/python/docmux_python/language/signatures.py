"""Signatures and strings, from the nodes of a Python file."""

import codecs
import inspect
import re

from tree_sitter import Node

from docmux import clip
from docmux_api.syntax import MAX_VALUE, descendants, field_text, one_line, text_of

_TELLING_DECORATORS = re.compile(
    r"(?:async)?contextmanager|\w*property|(?:class|static|abstract)method|dataclass|\w*deprecated\w*"
)
_ESCAPE = re.compile(r"""\\(?:[\\'"nt\n]|x[0-9a-fA-F]{2}|u(?![dD])[0-9a-fA-F]{4})""")


def string_value(node: Node | None) -> str:
    """The text of a string literal; nothing for any other node."""
    if not node:
        return ""
    if node.type in ("concatenated_string", "parenthesized_expression"):
        return "".join(map(string_value, node.named_children))
    if node.type != "string":
        return ""
    opening, closing = text_of(node.children[0]), text_of(node.children[-1])
    body = text_of(node).removeprefix(opening).removesuffix(closing)
    if "r" in opening.lower():
        return body
    return _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), body)


def docstring(statement: Node | None) -> str:
    if not statement or statement.type != "expression_statement":
        return ""
    literal = statement.children[0]
    if literal.type == "binary_operator":  # A template: `"""...""" % values`.
        literal = literal.children[0]
    return cleaned(string_value(literal))


def cleaned(text: str) -> str:
    return inspect.cleandoc(text).strip()


def last_name(node: Node) -> str:
    """The `b` of `a.b` and of `a.b(c)`."""
    return (field_text(node, "function") or text_of(node)).rpartition(".")[2]


def decorations(decorators: list[Node]) -> str:
    """A line for each decorator that changes how a definition is used."""
    telling = [each for each in decorators if _TELLING_DECORATORS.fullmatch(last_name(each))]
    return "".join(f"@{clip(one_line(each), MAX_VALUE)}\n" for each in telling)


def header(definition: Node) -> str:
    """A `def` or `class` up to its colon."""
    colon = next((child for child in definition.children if child.type == ":"), definition)
    typed = [definition.child_by_field_name(name) for name in ("parameters", "return_type")]
    edits = [edit for node in typed if node for edit in _without_docs(node)]
    return one_line(definition, colon.start_byte, edits)


def annotation(node: Node) -> str:
    return one_line(node, edits=_without_docs(node))


def parameter_docs(definition: Node) -> str:
    """What `Annotated[..., Doc(...)]` says of a function's parameters, as a docstring's fields."""
    parameters = definition.child_by_field_name("parameters")
    if not parameters or b"Doc(" not in (parameters.text or b""):
        return ""
    fields = []
    for parameter in parameters.named_children:
        if text := annotated_doc(parameter.child_by_field_name("type")):
            indented = text.replace("\n", "\n    ")
            fields.append(f":param {text_of(parameter.children[0])}:\n    {indented}")
    return "\n".join(fields)


def annotated_doc(node: Node | None) -> str:
    texts = []
    for call in descendants(node, "call") if node else ():
        text = cleaned("".join(map(string_value, call.children[-1].named_children)))
        if last_name(call) in ("Doc", "deprecated"):
            texts.append(text if last_name(call) == "Doc" else f"Deprecated: {text}")
    return "\n\n".join(texts)


def added_doc(call: Node) -> dict[str, str]:
    """What `add_newdoc(module, name, text)` or `add_newdoc(module, name, (member, text))` says of what.

    It is how packages that follow NumPy's conventions document their compiled parts.
    """
    if call.type != "call" or last_name(call) != "add_newdoc":
        return {}
    *names, text = [string_value(each) for each in descendants(call, "string")] or [""]
    # A line of two dashes ends a signature that is meant for `inspect`.
    return {".".join(names): cleaned(text).rpartition("\n--\n")[2].strip()}


def _without_docs(node: Node) -> list[tuple[Node, str]]:
    """Edits that reduce `Annotated[T, Doc(...)]` to `T`, as its text is shown below the signature."""
    if b"Doc(" not in (node.text or b""):
        return []
    edits = []
    for each in descendants(node, "generic_type", "subscript"):
        name, *arguments = each.named_children
        if each.type == "generic_type":
            arguments = arguments[0].named_children
        if last_name(name) == "Annotated":
            edits.append((each, one_line(next(part for part in arguments if part.type != "comment"))))
    return edits

"""Descriptions of objects: each is a section under the object's full name, with Sphinx's id."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from docutils import nodes

from docmux_rst.directive import Directive
from docmux_rst.ids import object_id
from docmux_rst.output import inline_literal
from docmux_rst.writer import Writer

_CLASSES = ("class", "exception")
# Projects add their own, such as `coroutinemethod`.
_PYTHON = (*_CLASSES, "function", "method", "attribute", "property", "data", "decorator", "type")
_STANDARD = ("option", "envvar", "confval", "describe", "object")
_LANGUAGES = {"py": "python", "c": "c", "cpp": "cpp", "js": "javascript"}
_KEYWORDS = {
    "class": "class ",
    "exception": "exception ",
    "classmethod": "classmethod ",
    "staticmethod": "static ",
    "abstractmethod": "abstract ",
    "property": "property ",
    "async": "async ",
    "coroutinefunction": "async ",
    "coroutinemethod": "async ",
    "decorator": "@",
    "decoratormethod": "@",
}
_LIKE_A_SIGNATURE = re.compile(r"\S*[^\s.,:;!?]|[\w.:-]+ ?[^\n]*[(\[<{_=][^\n]*[^\n.]")
_PYTHON_NAME = re.compile(r"(?:async +)?([\w.]+)")
_C_NAME = re.compile(r"\(\s*\*\s*([\w.]+)\)|([\w.:~]+)\s*(?:\((?!\s*\*)|[\[=]|$)")
_OPTION_NAME = re.compile(r"(?:^|, )([-+/]*[^\s=,\[]+)")


def is_description(node: Directive) -> bool:
    """Whether it describes an object. A project's own kinds are told by an argument that is no prose."""
    domain, kind = _kind(node)
    if not node.argument:
        return False
    if domain or kind.endswith(_STANDARD):
        return True
    return "`" not in node.argument and _LIKE_A_SIGNATURE.fullmatch(node.argument) is not None


def enter_scope(writer: Writer, node: Directive) -> None:
    """`module`, `currentmodule` and `program`."""
    kind = _kind(node)[1]
    name = "" if node.argument == "None" else "-".join(node.argument.split())
    writer.scope[kind.removeprefix("current")] = name
    if kind == "module":
        mark_module(writer, node)
    writer.blocks(node.children)


def mark_module(writer: Writer, node: Directive) -> None:
    if _is_indexed(node):
        heading = writer.out.bare_heading
        (heading.ids if heading else writer.out.anchors).append(object_id("module", node.argument))


def describe(writer: Writer, node: Directive) -> None:
    domain, kind = _kind(node)
    signatures = re.sub(r"\\\n\s*", "", node.argument).split("\n")
    signatures = [re.sub(r"\\(?=[*_])", "", each.strip()) for each in signatures]
    names, ids = _identify(writer, node, signatures)
    name = names[0]
    writer.scope[f"last {kind}"] = name
    if not _is_indexed(node):
        ids = []
    if not domain and not kind.endswith(_STANDARD) and _only_marks_a_section(node):
        writer.out.anchors.append(object_id("std", kind, node.argument))
        return
    heading = writer.out.bare_heading
    if heading and f".{name}".endswith(f".{heading.title.removesuffix('()')}"):
        # The page has given it a section already.
        heading.ids[:0] = [*ids, *writer.out.anchors]
        writer.out.anchors = []
        title, write_content = heading.title, writer.blocks
    else:
        writer.out.heading(writer.level + 1, inline_literal(name), name, node.line, ids)
        title, write_content = name, writer.under_heading
    _write_signatures(writer, node, signatures, title)
    if default := node.options.get("default"):
        writer.out.paragraph(f"Default: {writer.inline.markdown(default)}", node.line)
    with inside(writer, name, domain in _LANGUAGES and kind.endswith((*_CLASSES, "struct", "type"))):
        write_content(node.children)


@contextmanager
def inside(writer: Writer, name: str, has_members: bool) -> Iterator[None]:
    """What is described meanwhile belongs to the object of that full name."""
    outer = writer.scope.get("class", "")
    writer.scope["class"] = name if has_members else outer
    yield
    writer.scope["class"] = outer


def full_name(writer: Writer, name: str, module: str | None = None) -> str:
    """A name in the current class and module. It may repeat the class's name."""
    if module is None:
        module = writer.scope.get("module", "")
    owner = writer.scope.get("class", "")
    short = owner.removeprefix(f"{module}.")
    if owner and not name.startswith(f"{short}."):
        return f"{owner}.{name}"
    return f"{module}.{name}" if module else name


def _kind(node: Directive) -> tuple[str, str]:
    """Its domain, which is empty for Sphinx's standard one and for a project's own kinds, and its kind."""
    domain, _, kind = node.name.rpartition(":")
    if not domain and kind.endswith(_PYTHON):
        domain = "py"
    return "" if domain == "std" else domain, kind


def _is_indexed(node: Directive) -> bool:
    return not {"noindex", "no-index"} & set(node.options)


def _identify(writer: Writer, node: Directive, signatures: list[str]) -> tuple[list[str], list[str]]:
    """Its full names, the main one first, and its ids."""
    domain, kind = _kind(node)
    if domain in ("py", "js"):
        module = node.options.get("module") if domain == "py" else ""
        found = [_PYTHON_NAME.match(each) for each in signatures]
        names = [full_name(writer, each[1], module) for each in found if each]
        ids = [object_id(name) for name in names]
    elif domain in ("c", "cpp"):
        found = [_C_NAME.search(each) for each in signatures]
        names = [full_name(writer, each[1] or each[2], "") for each in found if each]
        ids = [object_id(f"{domain}.{name}") for name in names]
    elif kind.endswith("option"):
        # Django's `django-admin-option` belongs to the last `django-admin`.
        program = writer.scope.get(f"last {kind.removesuffix('-option')}") if "-" in kind else None
        names = [name for each in signatures for name in _OPTION_NAME.findall(each)]
        names.sort(key=lambda name: not name.startswith("--"))
        prefix = object_id("cmdoption", program or writer.scope.get("program", ""))
        ids = [object_id(prefix, name if name[0] in "-+/" else f"arg-{name}") for name in names]
    elif kind in ("describe", "object"):
        names, ids = signatures, []
    else:
        names = signatures if domain else [re.split(r"[\s(]", each)[0] or each for each in signatures]
        ids = [object_id(kind, name) for name in names]
    return names or signatures, ids


def _write_signatures(writer: Writer, node: Directive, signatures: list[str], title: str) -> None:
    code = "\n".join(_declaration(node, each) for each in signatures)
    if f".{title}".endswith(f".{code}"):
        return  # The heading says it all.
    if _PYTHON_NAME.fullmatch(code):
        writer.out.paragraph(inline_literal(code), node.line)
    else:
        writer.out.code(code, _LANGUAGES.get(_kind(node)[0], ""), node.line)


def _declaration(node: Directive, signature: str) -> str:
    domain, kind = _kind(node)
    if domain == "py":
        keywords = [word for key, word in _KEYWORDS.items() if key == kind or key in node.options]
        signature = "".join(keywords) + signature
    for option, sign in (("type", ": "), ("value", " = ")):
        if value := node.options.get(option):
            signature += sign + re.sub(r"(?::[\w:]+:)?`+", "", value)
    return signature


def _only_marks_a_section(node: Directive) -> bool:
    """Whether it is empty and stands just above a title, as Django's `setting` does."""
    following: nodes.Node | None = node
    while isinstance(following, (Directive, nodes.target)) and not following.children:
        following = following.next_node(descend=False, ascend=True)
    return isinstance(following, nodes.section) and " " not in node.argument

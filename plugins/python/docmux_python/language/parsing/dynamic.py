"""Marking the classes and modules that gain names as their code runs.

The source is searched as text, which is far quicker than a walk of its tree. Each pattern starts with a fixed word,
since one that starts with alternatives is ten times slower.
"""

import re

from tree_sitter import Node

from docmux import Symbol, syntax

_ASSIGNED = rb"\.(\w++)(?=(?:, [\w., ]{1,200}?|: [^=\n]{1,200}?)? ?=[^=])"
_ATTRIBUTES = [re.compile(owner + _ASSIGNED) for owner in (b"self", b"cls")]
_COMPUTED_ATTRIBUTES = [
    re.compile(rb"setattr(?:__)?\(\s*+\w++,\s*+(?![\"'])"),
    re.compile(rb"__dict__(?:\.update\(|\[\w++\] =| = )"),
]
_SET_ON_ANOTHER = re.compile(rb"\n ++(?!self)\w++\.[a-z]\w*+ = ")
_COMPUTED_GLOBALS = [
    re.compile(rb"globals\(\)(?:\.update\(|\[[^\]\n]{1,80}\] =|\n)"),
    re.compile(rb"setattr\(sys\.modules"),
    re.compile(rb"sys\.modules\[__name__\](?:\.__class__)? = "),
]
_GLOBAL_STATEMENT = re.compile(rb"global (?<=  global )(\w++)(?=,|\n)")
_CHANGED_CLASSES = [
    re.compile(rb"setattr\(\s*+([A-Z]\w*+),"),
    re.compile(rb"\n(?=\w)(?![\w.]+\.register)[\w.]++\(([A-Z]\w*+)[,)]"),
]


def mark_module(module: Symbol, source: bytes) -> None:
    is_global = any(each.decode() not in module.members for each in _GLOBAL_STATEMENT.findall(source))
    if is_global or any(each.search(source) for each in _COMPUTED_GLOBALS):
        module.details["dynamic"] = True
    for pattern in _CHANGED_CLASSES:
        for name in pattern.findall(source):
            if changed := module.members.get(name.decode()):
                changed.details["dynamic"] = True


def mark_class(symbol: Symbol, body: Node, source: bytes) -> None:
    for pattern in _ATTRIBUTES:
        line, position = syntax.lines_of(body)[0], body.start_byte
        for found in pattern.finditer(source, position, body.end_byte):
            if (name := found[1].decode()) not in symbol.members:
                line += source.count(b"\n", position, found.start())
                position = found.start()
                symbol.details.setdefault("sets", {}).setdefault(name, line)
    if any(each.search(source, body.start_byte, body.end_byte) for each in _COMPUTED_ATTRIBUTES):
        symbol.details["dynamic"] = True


def mark_function(function: Symbol, body: Node, source: bytes) -> None:
    """Mark a function that sets attributes of other things, since it may be a class's decorator."""
    start = body.start_byte - body.start_point[1] - 1
    if any(each.search(source, start, body.end_byte) for each in (*_COMPUTED_ATTRIBUTES, _SET_ON_ANOTHER)):
        function.details["dynamic"] = True

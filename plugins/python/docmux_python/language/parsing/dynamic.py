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
_GLOBALS = re.compile(rb"globals\(\)\s*+[,)]")
_LOCALS = re.compile(rb"(?:vars|locals)\(\)\s*+[,)]")
_BEFORE_ARGUMENT = re.compile(rb"(?:(\w*+)\(|,|\w=)\s*+\Z")
_ONLY_READING = (b"dict", b"frozenset", b"len", b"list", b"set", b"sorted", b"tuple")
_GLOBAL_STATEMENT = re.compile(rb"global (?<=  global )(\w++)(?=,|\n)")
_CHANGED_CLASSES = [
    re.compile(rb"setattr\(\s*+([A-Z]\w*+),"),
    re.compile(rb"\n(?=\w)(?![\w.]+\.register)[\w.]++\(([A-Z]\w*+)[,)]"),
]


def mark_module(module: Symbol, source: bytes) -> None:
    is_global = any(each.decode() not in module.members for each in _GLOBAL_STATEMENT.findall(source))
    if is_global or any(each.search(source) for each in _COMPUTED_GLOBALS):
        module.details["dynamic"] = True
    if _is_argument(_GLOBALS, source, 0, len(source)):
        module.details["lends"] = True
    for pattern in _CHANGED_CLASSES:
        for name in pattern.findall(source):
            if changed := module.members.get(name.decode()):
                changed.details["dynamic"] = True


def mark_statement(module: Symbol, statement: Node, source: bytes) -> None:
    """At a module's top level, `vars()` and `locals()` are its globals too."""
    start, end = statement.start_byte, statement.end_byte
    if source.find(b"s()", start, end) >= 0 and _is_argument(_LOCALS, source, start, end):
        module.details["lends"] = True


def _is_argument(pattern: re.Pattern[bytes], source: bytes, start: int, end: int) -> bool:
    """Whether a match is given to a call that may write to it."""
    places = (each.start() for each in pattern.finditer(source, start, end))
    before = (_BEFORE_ARGUMENT.search(source, max(start, each - 100), each) for each in places)
    return any(each and each[1] not in _ONLY_READING for each in before)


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

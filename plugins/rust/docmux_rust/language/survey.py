"""Which files to parse for what may be written anywhere in a crate: `impl` blocks and macros.

It goes by patterns, which is many times as quick as parsing.
"""

import re
from collections import defaultdict

from docmux import Table, check_cancelled

ANY_TYPE = "*"

_IMPL = re.compile(r"\n[ \t]*+(?:#\[.*\] )?(?>(?:const |unsafe )*)impl\b([^{;]{0,2000}+)")
_FOR = re.compile(r"\sfor\s(?!\s*<)")
_GENERICS = re.compile(r"\s*<(?>(?:->|[^<>]|<(?>(?:->|[^<>]|<[^<>]*+>)*)>)*)>")
_TARGET = re.compile(r"\s*+(?>(?:&|'\w+|mut\b|dyn\b|\s|\$?\w*::)*)(\w+|\[[^;]*$|\[|\(|\*)")
_MACRO = re.compile(r"macro_rules!\s*(?:r#)?(\w+)")
_CALL = re.compile(r"\n[\w:]++! ?[({\[](?:.*[;})]$|(?>(?:.*+\n(?=\s))*).*)", re.M)
_ALIAS = re.compile(r"type ([A-Z]\w*+)(?:<[^=]*>)? =\s*+(?>(?:\w+::)*)([A-Z]\w*)")
_RENAME = re.compile(r" as ([A-Z]\w*+)(?=[,;}])")
_TYPE_NAME = re.compile(r"\b[A-Z]\w*")
_BUILT_IN = {"(": "tuple", "*": "pointer"}


class Survey:
    def __init__(self, table: Table) -> None:
        self.impls: dict[str, list[tuple[str, int]]] = defaultdict(list)
        """For the last step of a type's name, the file and line of each `impl` for it."""
        self.calls: dict[str, list[str]] = defaultdict(list)
        """For the name of a type, the files that pass it to a macro."""
        self.aliases: dict[str, list[str]] = defaultdict(list)
        """For the name of a type, the other names that `type` or `use ... as` gives it."""
        self.macros: dict[str, list[str]] = defaultdict(list)
        """For the name of a macro, the files that define one."""
        self.exporting_files: list[str] = []
        """Those with a `#[macro_export]`."""
        self.naming_files: list[str] = []
        """Those that name other files, with `#[path]` or `include!`."""
        for path in sorted(each for each in table.code.paths if each.endswith(".rs")):
            check_cancelled()
            self._add(path, "\n" + table.text(path))

    def _add(self, path: str, text: str) -> None:
        line = position = 0
        for found in _IMPL.finditer(text):
            line += text.count("\n", position, found.start() + 1)
            position = found.start() + 1
            self.impls[_target(found[1])].append((path, line))
        for name in dict.fromkeys(_TYPE_NAME.findall("".join(_CALL.findall(text)))):
            self.calls[name].append(path)
        for alias, name in _ALIAS.findall(text):
            self.aliases[name].append(alias)
        for found in _RENAME.finditer(text):
            before = _TYPE_NAME.findall(text, max(found.start() - 80, 0), found.start())
            self.aliases["".join(before[-1:])].append(found[1])
        for name in _MACRO.findall(text):
            self.macros[name].append(path)
        if "macro_export" in text:
            self.exporting_files.append(path)
        if 'path = "' in text or 'path="' in text or "include!(" in text:
            self.naming_files.append(path)


def _target(header: str) -> str:
    generics = _GENERICS.match(header)
    rest = re.split(r"\bwhere\b", header[generics.end() if generics else 0 :])[0]
    if not (found := _TARGET.match(_FOR.split(rest)[-1])):
        return ""
    name = found[1]
    if name.startswith("["):
        return "slice" if "]" in name else "array"
    if generics and re.search(rf"[<,]\s*{re.escape(name)}\s*[:,>]", generics[0]):
        return ANY_TYPE
    return _BUILT_IN.get(name, name)

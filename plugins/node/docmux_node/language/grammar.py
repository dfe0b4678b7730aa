"""Parses TypeScript, after rewording the valid forms that tree-sitter's grammar stumbles over."""

import re

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from docmux_api.syntax import NO_KEYWORD

_TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())
_STUMBLING_BLOCK = re.compile(
    r"""
      (?P<kept> /\*.*?(?:\*/|\Z) | //[^\n]* | "[^"\n]*" | '[^'\n]*' )
    | \bimport\(["'][^()\n]*\)\.(?!default\b)                  # import("a").B<T>
    | (?<=export\ )type\ (?=\*)                                # export type *
    | \b(?:in\ out|out|accessor)\ (?!extends\b)(?=[A-Za-z_$])  # <out T>, accessor name
    | (?:(?<=[<\t])|(?<=[,\ ]\ ))in\ (?=[A-Z])                 # <in T>
    | \\`                                                      # in a template literal type
    | (?<=export\ default\ )(?P<nameless>function)\ ?(?=[(<])
    | \b(?P<keyword>using|abstract)(?=[?:(<])                  # as the name of a member
    | (?P<unended>[\w>\])}])(?=\n\s*+(?>/\*.*?\*/\s*)?<)       # no semicolon before <T>(a: T): T
    """,
    re.S | re.X,
)


def tree_of(source: str) -> Node:
    """The syntax tree. Rewording leaves each line where it was."""
    return Parser(_TYPESCRIPT).parse(_STUMBLING_BLOCK.sub(_reworded, source).encode()).root_node


def _reworded(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "kept":
            return found[0]
        case "nameless":
            return "function _default"
        case "keyword":
            return found[0] + NO_KEYWORD
        case "unended":
            return found[0] + ";"
    return ""

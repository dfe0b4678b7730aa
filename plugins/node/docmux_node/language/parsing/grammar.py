"""A declaration file's syntax tree, with its comments set aside."""

import re
from itertools import accumulate

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from docmux import DocmuxError

TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())

_COMMENT_OR_STRING = re.compile(
    rb"""/\*(?>(?:[^*]++|\*(?!/))*)(?:\*/)?|//[^\n]*+|"(?>(?:[^"\\\n]++|\\.)*)"?|'(?>(?:[^'\\\n]++|\\.)*)'?"""
    rb"|`(?>(?:[^`\\]++|\\.)*)`?"
)
_MARKS = re.compile(rb"\0[\s\0]*+")
_BUNDLER_SUFFIX = re.compile(r"\$(?<=[A-Za-z]\$)\d\b")
_PADDING = re.compile(r"(?<=[(\[<]) |,? (?=[)\]>])")
# The valid forms that the grammar stumbles over. Each becomes a text of the same length, so that what is shown can
# be cut from the original.
_REWORDINGS = [
    (re.compile(rb"""import\(\s*+["'][^()\n]{0,300}\)"""), lambda found: re.sub(rb".", b"_", found[0])),
    (re.compile(rb"export type \*"), b"export      *"),
    (re.compile(rb"export default function(?= ?[(<])"), b"export function _______"),
    (re.compile(rb"[ \t](?<!declare )global \{"), b"module g{"),
    (re.compile(rb"[<,]\s*+(?:in out|in|out) (?!extends\b|as\b)(?=[\w$])"), lambda found: _blank(found[0])),
    (re.compile(rb"keyof readonly "), b"keyof          "),
    (re.compile(rb"accessor (?!as\b)(?=[\w$])"), b"         "),
    (re.compile(rb"using(?=[?:(<])"), b"_____"),
    (re.compile(rb"abstract(?=[?:(<])"), b"________"),
    (re.compile(rb"\\`"), b"__"),
    # No semicolon before `<T>(a: T): T`.
    (re.compile(rb"\n(?<=[\w>\])}]\n)(\s*)[ \t]<"), rb";\n\1<"),
]


class SyntaxTree:
    """Take text from here, and not from a node: the grammar was given a reworded copy of `code`."""

    def __init__(self, path: str, data: bytes) -> None:
        comments: list[bytes] = []

        def set_aside(found: re.Match[bytes]) -> bytes:
            text = found[0]
            if not text.startswith(b"/"):
                return text
            gap = b"\n" * text.count(b"\n") or b" "
            if not text.startswith(b"/**"):
                return gap
            comments.append(text)
            return b"\0" + gap

        # A NUL marks each JSDoc comment's place. It is moved up to the next code, and gives that code's offset.
        marked = _COMMENT_OR_STRING.sub(set_aside, as_utf8(path, data))
        pieces = _MARKS.sub(_marks_last, marked).split(b"\0")
        self.comments = dict(zip(accumulate(map(len, pieces)), comments, strict=False))
        """Each JSDoc comment, by the start of the code that follows it."""
        self.code = reworded = b"".join(pieces)
        for pattern, replacement in _REWORDINGS:
            reworded = pattern.sub(replacement, reworded)  # type: ignore[call-overload]
        self.root = Parser(TYPESCRIPT).parse(reworded).root_node

    def text(self, node: Node | None) -> str:
        return self.code[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def line(self, node: Node) -> str:
        return one_line(self.code[node.start_byte : node.end_byte])


def as_utf8(path: str, data: bytes) -> bytes:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DocmuxError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    return text.encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\0", b"")


def one_line(code: bytes) -> str:
    text = code.decode(errors="replace")
    if "\n" in text or "  " in text:
        text = _PADDING.sub("", " ".join(text.split()))
    return _BUNDLER_SUFFIX.sub("", text) if "$" in text else text


def _marks_last(found: re.Match[bytes]) -> bytes:
    return found[0].replace(b"\0", b"") + b"\0" * found[0].count(b"\0")


def _blank(code: bytes) -> bytes:
    return re.sub(rb"\w", b" ", code)

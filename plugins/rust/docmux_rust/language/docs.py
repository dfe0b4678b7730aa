"""A doc comment as plain Markdown, as rustdoc shows it."""

import html
import re

from docmux import code_block, code_span, prose

_RUST_FENCE = re.compile(
    r"(?:rust|ignore|no_run|no-compile|should_panic|compile_fail|edition\d+|test_harness)\b|$"
)
_HIDDEN_LINE = re.compile(r"\s*#(?: |$)")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]\n]+)\]:\s*(\S+).*\n?")
_LINK = re.compile(
    r"(?<![\w!#\]])\[(?P<label>(?>(?:`[^`\n]*`|[^\[\]`]){1,300}))\]"
    r"(?:\((?P<address>(?:[^()\s]|\(\))*)(?: \"[^\"]*\")?\)|\[(?P<reference>[^\[\]]*)\])?"
    rf"|{prose.CODE_SPAN}"
)
_PATH = re.compile(r"`[^`]+`|(?:\w+@)?(?:[A-Z]\w+|\w+(?:::\w+)+)(?:\(\)|!)?")
_DISAMBIGUATOR = re.compile(r"^(`?)\w+@")
_CODE_TAG = re.compile(r"<code>(.{1,300}?)</code>")
_WARNING = re.compile(r'</?div(?: class="[\w -]+")?>')


def markdown(text: str) -> str:
    addresses = {label.lower(): address for label, address in _DEFINITION.findall(text)}

    def link(found: re.Match[str]) -> str:
        if not (label := found["label"]):
            return found[0]
        address = found["address"] or addresses.get((found["reference"] or label).lower(), "")
        if address.startswith(("http://", "https://")):
            return f"[{label}]({address})"
        is_link = address or found["reference"] or _PATH.fullmatch(label)
        return _DISAMBIGUATOR.sub(r"\1", label) if is_link else found[0]

    def code(found: re.Match[str]) -> str:
        return code_span(html.unescape(re.sub(r"\\(?=\W)", "", _LINK.sub(link, found[1]))))

    def plain(lines: list[str]) -> str:
        text = _CODE_TAG.sub(code, _WARNING.sub("", _DEFINITION.sub("", "\n".join(lines))))
        return prose.tame(_LINK.sub(link, text)).strip("\n")

    lines, blocks, start, row = text.split("\n"), [], 0, 0
    while row < len(lines):
        if not (opening := prose.FENCE.match(lines[row])):
            row += 1
            continue
        block, end = prose.read_fence(lines, row)
        if _RUST_FENCE.match(opening[2]):
            shown = [each for each in block.split("\n")[1:-1] if not _HIDDEN_LINE.match(each)]
            block = code_block(re.sub(r"(?m)^(\s*)##", r"\1#", "\n".join(shown)).strip("\n"), "rust")
        blocks += [plain(lines[start:row]), block]
        start = row = end
    return "\n\n".join(filter(None, [*blocks, plain(lines[start:])]))

"""JSDoc comments as Markdown."""

import re
from collections.abc import Iterator
from textwrap import dedent

from docmux import code_block, code_span
from docmux_api.prose import FENCE, contained, item, read_fence, tame, titled

_TAG = re.compile(r"\s*@([A-Za-z]\w*)(?![\w/.-])\s*(.*)")
_LINK = re.compile(r"\{@(?:link(?:code|plain)?|inheritDoc|see|code)\s+([^\s|{}]+)[\s|]*([^{}]*)\}")
_TYPE = re.compile(r"\{(?!@)(?:[^{}]|\{[^{}]*\})*\}\s*")
_PARAMETER = re.compile(r"(\[[^\]]*\]|\S*)\s*(?:- +)?(.*)", re.S)
_LISTS = {
    **dict.fromkeys(["param", "arg", "argument"], "Parameters"),
    **dict.fromkeys(["template", "typeParam"], "Type parameters"),
    **dict.fromkeys(["property", "prop"], "Properties"),
}
_TITLES = {"return": "Returns", "see": "See also", "defaultValue": "Default"}
_UNTITLED = frozenset({"", "remarks", "description", "desc", "summary"})
_FOR_TOOLS = frozenset(
    {"public", "export", "type", "category", "group", "privateRemarks", "packageDocumentation"}
)


def to_markdown(comment: str) -> str:
    blocks: dict[str | int, list[str]] = {}
    for number, (tag, text) in enumerate(_tags(comment)):
        if tag in _LISTS:
            found = _PARAMETER.fullmatch(_without_type(text))
            if found and found[2]:
                blocks.setdefault(_LISTS[tag], []).append(item(code_span(found[1]), _prose(found[2])))
        elif tag not in _FOR_TOOLS:
            blocks[number] = [_block(tag, text)]
    joined = (
        titled(key, "\n".join(lines)) if isinstance(key, str) else lines[0] for key, lines in blocks.items()
    )
    return contained("\n\n".join(filter(None, joined)))


def _tags(comment: str) -> Iterator[tuple[str, str]]:
    """Each tag with its text, after the description, which has no tag. A decorator in code is no tag."""
    tag, lines, in_code = "", list[str](), False
    for line in comment.split("\n"):
        if not in_code and (found := _TAG.match(line)):
            yield tag, "\n".join(lines).rstrip()
            tag, lines, line = found[1], [], found[2]
        if FENCE.match(line):
            in_code = not in_code
        lines.append(line)
    yield tag, "\n".join(lines).rstrip()


def _block(tag: str, text: str) -> str:
    if tag in _UNTITLED:
        return _prose(text)
    if tag == "example" and "```" not in text:
        caption, _, code = text.rpartition("</caption>")
        title = tame(caption.removeprefix("<caption>"))
        return titled("Example", f"{title}\n{code_block(dedent(code).strip(), 'ts')}".strip())
    if tag in ("return", "returns"):
        text = _without_type(text).removeprefix("- ")
        return titled("Returns", _prose(text)) if text else ""
    title = _TITLES.get(tag, tag[0].upper() + tag[1:])
    return titled(title, _prose(text)) if text else f"**{title}**"


def _without_type(text: str) -> str:
    """A tag's text less its `{type}`, which the signature shows."""
    found = _TYPE.match(text)
    return text[found.end() :] if found else text


def _prose(text: str) -> str:
    lines, pieces, row = text.split("\n"), [], 0
    while row < len(lines):
        if FENCE.match(lines[row]):
            block, row = read_fence(lines, row)
        else:
            end = next((each for each in range(row, len(lines)) if FENCE.match(lines[each])), len(lines))
            block, row = tame(_LINK.sub(_link, "\n".join(lines[row:end]))), end
        pieces.append(block)
    return "\n".join(pieces).strip()


def _link(found: re.Match[str]) -> str:
    target, label = found[1], found[2].strip()
    if "://" in target:
        return f"[{label}]({target})" if label else target
    return label or code_span(target)

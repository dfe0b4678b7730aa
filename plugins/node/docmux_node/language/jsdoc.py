"""JSDoc comments: the facts in their tags, and the rest as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent

from docmux import code_block, code_span, prose

_MARGIN = re.compile(r"\n[ \t]*+\*(?!\*) ?")
_HIDING = frozenset({"internal", "private", "hidden", "ignore"})
_PARAMETER_TAGS = ("param", "arg", "argument")
_INLINE_TAG = re.compile(r" (?=@(?:default|defaultValue|deprecated|since|internal)\b)")
_FENCED = re.compile(r"```\w*\n(.*)\n```")
_TAG = re.compile(r"\s*@([A-Za-z]\w*)(?![\w/.-])\s*(.*)")
_LINK = re.compile(r"\{@(?:link(?:code|plain)?|inheritDoc|see|code)\s+([^\s|{}]++)[\s|]*+([^{}]*+)\}")
_EMBEDDED_IMAGE = re.compile(
    r"""(?:!\[[^\[\]]*+\]\(data:[^\s)]*+[^()]*+\)|<img\b[^<>]*?["']data:[^<>]*+>)(?: - )?"""
)
_TYPE = re.compile(r"\{(?!@)(?:[^{}]|\{[^{}]*\})*\}\s*")
_PARAMETER = re.compile(r"(\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\S*)\s*(?:- +)?(.*)", re.S)
_LISTS = {
    **dict.fromkeys(_PARAMETER_TAGS, "Parameters"),
    **dict.fromkeys(["template", "typeParam"], "Type parameters"),
    **dict.fromkeys(["property", "prop"], "Properties"),
}
_TITLES = {"return": "Returns", "see": "See also", "defaultValue": "Default"}
_UNTITLED = frozenset({"", "remarks", "description", "desc", "summary"})
_FOR_TOOLS = frozenset(
    {"public", "export", "type", "category", "group", "privateRemarks", "packageDocumentation"}
    | {"component", "name"}
)


@dataclass(slots=True)
class Comment:
    text: str
    """As written, less what the others hold."""
    parameters: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The text and the default of each, by a name such as `options` or `options.mode`."""
    default: str = ""
    deprecated: str = ""
    since: str = ""
    is_hidden: bool = False


def read(written: str) -> Comment:
    """Take the facts out of a comment, which is all from `/**` to `*/`."""
    text, margins = _MARGIN.subn("\n", written[3:-2].rstrip("*"))
    if not margins and "\n" in text:
        first, _, rest = text.partition("\n")
        text = f"{first}\n{dedent(rest)}"
    text = (_EMBEDDED_IMAGE.sub("", text) if "data:" in text else text).strip()
    comment = Comment(text)
    if "@" not in text:
        return comment
    kept = []
    for tag, body in _tags(text if "\n" in text else _INLINE_TAG.sub("\n", text)):
        if tag in _PARAMETER_TAGS and (found := _PARAMETER.fullmatch(_without_type(body))):
            name, _, default = found[1].removeprefix("[").removesuffix("]").partition("=")
            comment.parameters[name.strip(" .:")] = found[2], default.strip()
        elif tag in ("default", "defaultValue") and (value := _value(body)):
            comment.default = value
        elif tag == "deprecated":
            notice = " ".join(body.removeprefix("- ").split())
            joint = " " if notice.startswith("since ") else ": "
            comment.deprecated = f"Deprecated{joint}{notice}" if notice else "Deprecated."
        elif tag == "since":
            comment.since, _, rest = body.partition("\n")
            kept += [f"@remarks {rest.strip()}"] if rest else []
        else:
            comment.is_hidden |= tag in _HIDING
            kept.append(f"@{tag} {body}" if tag else body)
    comment.text = "\n\n".join(kept).strip()
    return comment


def _value(body: str) -> str:
    """A default that is one line of code or words. A longer one stays in the text."""
    value = fenced[1] if (fenced := _FENCED.fullmatch(body.strip())) else body.strip()
    is_span = value.count("`") == 2 and value[0] == value[-1] == "`"
    return "" if "\n" in value else value[1:-1] if is_span else value


def to_markdown(text: str) -> str:
    # The items of a list are gathered under its title. Any other block keeps its own place.
    blocks: dict[str | int, list[str]] = {}
    for number, (tag, body) in enumerate(_tags(text)):
        if tag in _LISTS:
            found = _PARAMETER.fullmatch(_without_type(body))
            if found and found[2]:
                blocks.setdefault(_LISTS[tag], []).append(prose.item(code_span(found[1]), _prose(found[2])))
        elif tag not in _FOR_TOOLS:
            blocks[number] = [_block(tag, body)]
    joined = (
        prose.titled(key, "\n".join(lines)) if isinstance(key, str) else lines[0]
        for key, lines in blocks.items()
    )
    return prose.contained("\n\n".join(filter(None, joined)))


def _tags(comment: str) -> Iterator[tuple[str, str]]:
    """Each tag with its text, after the description, which has no tag. A decorator in code is no tag."""
    tag, in_code = "", False
    lines: list[str] = []
    for line in comment.split("\n"):
        if "@" in line and not in_code and (found := _TAG.match(line)):
            yield tag, "\n".join(lines).rstrip()
            tag, lines, line = found[1], [], found[2]
        if ("```" in line or "~~~" in line) and prose.FENCE.match(line):
            in_code = not in_code
        lines.append(line)
    yield tag, "\n".join(lines).rstrip()


def _block(tag: str, text: str) -> str:
    if tag in _UNTITLED:
        return _prose(text)
    if tag == "example" and "```" not in text:
        caption, _, code = text.rpartition("</caption>")
        title = prose.tame(caption.removeprefix("<caption>"))
        return prose.titled("Example", f"{title}\n{code_block(dedent(code).strip(), 'ts')}".strip())
    if tag in ("return", "returns"):
        text = _without_type(text).removeprefix("- ")
        return prose.titled("Returns", _prose(text)) if text else ""
    title = _TITLES.get(tag, tag[0].upper() + tag[1:])
    return prose.titled(title, _prose(text)) if text else f"**{title}**"


def _without_type(text: str) -> str:
    """A tag's text less its `{type}`, which the signature shows."""
    found = _TYPE.match(text)
    return text[found.end() :] if found else text


def _prose(text: str) -> str:
    lines, pieces, row = text.split("\n"), [], 0
    while row < len(lines):
        if prose.FENCE.match(lines[row]):
            block, row = prose.read_fence(lines, row)
        else:
            end = next(
                (each for each in range(row, len(lines)) if prose.FENCE.match(lines[each])), len(lines)
            )
            block, row = prose.tame(_LINK.sub(_link, "\n".join(lines[row:end]))), end
        pieces.append(block)
    return "\n".join(pieces).strip()


def _link(found: re.Match[str]) -> str:
    target, label = found[1], found[2].strip()
    if "://" in target:
        return f"[{label}]({target})" if label else target
    return label or code_span(target)

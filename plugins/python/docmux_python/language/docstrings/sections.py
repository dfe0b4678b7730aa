"""What a docstring says of parameters, attributes, deprecation and age, in Google, NumPy, Sphinx or Markdown style."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from docmux import Symbol

_TITLE = r"(?i:(?:keyword\ |other\ |optional\ )?(?:arg(?:ument)?s|param(?:eter)?s)|kwargs|attributes)"
_START = re.compile(
    rf"""\n(?=[:.*#!A-Za-z])(?:
        (?P<numpy>{_TITLE}):?\ *+\n-{{3,}}+\ *+$
      | (?:\#++\ |\*\*)?(?P<listed>{_TITLE})(?::?\*\*:?|:)?\ *+$
      | :(?P<field>param|parameter|arg|argument|key|keyword|kwarg|type|[ic]?var|vartype)
            \ (?P<name>[^:`\n]{{1,200}}+):(?P<first>.*)
      | \.\.\ (?P<directive>deprecated(?:-removed)?|versionadded)\ ?::\ *+(?P<version>v?\d\S*+)?(?P<notice>.*)
      | (?P<admonition>!!!\ (?:\w++\ ")?[Dd]eprecated\b.*|Deprecated:\ *+$)
    )""",
    re.M | re.X,
)
_BELOW = r"(?P<below>(?>(?:\n(?:[ \t]*+\n)*[ \t].*)*))"
_INDENTED = re.compile(_BELOW)
_NAME = r"[\\*`]{0,6}+\w++`{0,2}+"
_NAMES = rf"(?P<names>{_NAME}(?>(?:, ?(?:{_NAME}|\.\.\.))*))"
_NUMPY_ITEM = re.compile(rf"\n*+{_NAMES} *+(?::(?P<type>.*)|$)(?P<first>)(?!\n---){_BELOW}", re.M)
_GOOGLE_ITEM = re.compile(rf"\n*+{_NAMES} ?(?:\((?P<type>.{{0,300}}?)\))? ?:(?P<first>.*){_BELOW}")
_MARKDOWN_ITEM = re.compile(
    rf"\n*+[-*] ++{_NAMES}\*{{0,2}}+ ?(?:\((?P<type>.{{0,300}}?)\))? ?(?::\*{{0,2}}|--?|–|—)"
    rf"(?P<first>.*(?>(?:\n(?![-*] )\S.*)*)){_BELOW}"
)
_ABOUT_A_PART = re.compile(
    r"\b(?:param(?:eter)?|argument|keyword|kwarg|option|flag|passing|support for)s?\b|:paramref:", re.I
)
_ABOUT_THE_WHOLE = re.compile(
    r"use\b|(?:this|the(?: \S+)?) (?:function|method|class|property|attribute|module)\b", re.I
)
_ABOUT_A_VALUE = re.compile(r"^(?:if|when)\b|\b(?:passing|values?|default|support for)\b", re.I)
_SUBJECT = re.compile(r"""(?:The )?(?::\w++:)?[*`]++[~'"]?([\w.]++)""")
_OPENS_AS_DEPRECATED = re.compile(
    r"[*(\[]{0,3}deprecated(?:[*)\]]|[.:,;!]| -| since| in | as of| alias|$)"
    r"|this (?:\w+ )?is (?:now )?deprecated",
    re.I,
)
_OPENS_ENTRY = re.compile(r" *+(?::(?:param|keyword) (?:\S++ )??|[-*] )?[*`]*+(\w++)[*`]*+ ?(?:[:=(,]|- |$)")
_WORD = re.compile(r"\w+")
_AFTER_TYPE = re.compile(r", *(?:optional|default)")
_DEFAULT = re.compile(r"\bdefaults?(?: to| is|:|=)? *+(\S.*)", re.I)


@dataclass(slots=True)
class Entry:
    name: str
    type: str = ""
    text: str = ""
    default: str = ""


@dataclass(slots=True)
class Sections:
    text: str = ""
    """What is left."""
    parameters: dict[str, Entry] = field(default_factory=dict)
    attributes: dict[str, Entry] = field(default_factory=dict)
    deprecated: str = ""
    since: str = ""


def split(text: str, name: str = "", of_parameter: bool = False) -> Sections:
    sections, kept, position, searched = Sections(), [], 0, 0
    lines = f"\n{text}"
    while found := _START.search(lines, searched):
        if found["directive"] or found["admonition"]:
            end = _read_note(found, sections, name, of_parameter)
        else:
            end = 0 if of_parameter else _read_entries(found, sections)
        if end:
            kept.append(lines[position : found.start()].strip("\n"))
            position = end
        searched = end or found.end()
    sections.text = "\n\n".join(filter(None, [*kept, lines[position:].strip("\n")])) if kept else text
    if not sections.deprecated and _OPENS_AS_DEPRECATED.match(sections.text):
        sections.deprecated, _, sections.text = sections.text.partition("\n\n")
    return sections


def document(symbol: Symbol, text: str) -> Sections:
    """Give a new symbol and its parameters what a docstring says. A class keeps the parameters for its constructor."""
    sections = split(text, symbol.name)
    symbol.text, symbol.since = sections.text, sections.since
    symbol.deprecated = symbol.deprecated or sections.deprecated
    known = {each.name: each for each in symbol.parameters}
    is_unwritten = symbol.kind == "class" or (symbol.kind == "variable" and "property" not in symbol.details)
    takes_options = is_unwritten or any(map(is_kwargs, symbol.parameters))
    for name, entry in sections.parameters.items():
        if name in known:
            describe(known[name], entry)
        elif takes_options:
            option = Symbol(name, "option", symbol.first_line, symbol.last_line, [name], passing="name")
            describe(option, entry)
            symbol.parameters.append(option)
        else:
            symbol.text += as_field("param", entry.name, entry.text)
    if symbol.kind not in ("class", "module"):
        for entry in sections.attributes.values():
            symbol.text += as_field("ivar", entry.name, entry.text)
    return sections


def place_options(symbol: Symbol, docstring: str, first_line: int) -> None:
    """Give each option that only a docstring names its lines in it. `docstring` is as the file has it."""
    lines: dict[str, int] = {}
    for number, line in enumerate(docstring.split("\n"), first_line):
        if found := _OPENS_ENTRY.match(line):
            lines.setdefault(found[1], number)
    for each in symbol.parameters:
        if each.kind == "option" and each.name in lines:
            each.first_line = lines[each.name]
            each.last_line = min(each.first_line + each.text.count("\n"), symbol.last_line)


def describe(symbol: Symbol, entry: Entry) -> None:
    """Give a parameter or an attribute what its owner's docstring says of it."""
    sections = split(entry.text, entry.name, of_parameter=True)
    text, default = sections.text, _DEFAULT.search(entry.type)
    # The docstring's type is shown only where it says more than the annotation.
    adds_default = default and default[1].strip("'\"`.") != symbol.default.strip("'\"")
    if entry.type and (not symbol.type or adds_default or "{" in entry.type):
        text = f"({entry.type}) {text}".strip()
    symbol.text = symbol.text or text
    symbol.type = symbol.type or _AFTER_TYPE.split(entry.type)[0]
    symbol.deprecated, symbol.since = symbol.deprecated or sections.deprecated, sections.since
    if symbol.kind == "option":
        symbol.default = symbol.default or entry.default or (default[1] if default else "")


def is_kwargs(parameter: Symbol) -> bool:
    """Whether it is a `**kwargs`."""
    return parameter.passing == "rest" and parameter.signatures[0].startswith("**")


def as_field(kind: str, name: str, text: str) -> str:
    """Text that has no symbol to go to, to be put back in its docstring."""
    indented = text.replace("\n", "\n    ")
    return f"\n\n:{kind} {name}: {indented}"


def _read_note(found: re.Match[str], sections: Sections, name: str, of_parameter: bool) -> int:
    """Take a note that is about the whole, and give its end. One about a part stays in the text."""
    below = _below(found)
    notice = " ".join(f"{found['notice'] or ''} {below[0]}".split())
    if found["directive"] == "versionadded":
        if notice or sections.since or not found["version"]:
            return 0
        sections.since = found["version"]
        return below.end()
    if sections.deprecated or _is_about_a_part(notice, name, of_parameter):
        return 0
    sections.deprecated = deprecation(notice, found["version"] or "")
    return below.end()


def _is_about_a_part(notice: str, name: str, of_parameter: bool) -> bool:
    if subject := _SUBJECT.match(notice):
        if subject[1].rpartition(".")[2] != name:
            return True
    elif _ABOUT_THE_WHOLE.match(notice):
        return False
    return bool((_ABOUT_A_VALUE if of_parameter else _ABOUT_A_PART).search(notice.partition(". ")[0]))


def deprecation(notice: str, version: str = "") -> str:
    notice = " ".join(notice.split())
    if not version and "deprecated" in notice.lower():
        return notice
    opening = f"Deprecated since {version}" if version else "Deprecated"
    return f"{opening}: {notice}" if notice else f"{opening}."


def _read_entries(found: re.Match[str], sections: Sections) -> int:
    """Take a field or a list, and give its end."""
    if kind := found["field"]:
        declared, _, default = found["name"].partition("=")
        written, _, name = declared.strip().rpartition(" ")
        entries = sections.attributes if "var" in kind else sections.parameters
        below, name = _below(found), name.strip("\\*")
        if not name.isidentifier():
            return 0
        entry, text = entries.setdefault(name, Entry(name)), _joined(found["first"], below[0])
        if kind.endswith("type"):
            entry.type = " ".join(text.split())
        else:
            entry.type, entry.text, entry.default = written or entry.type, text, default.strip()
        return below.end()
    title = (found["numpy"] or found["listed"]).lower()
    entries = sections.attributes if title == "attributes" else sections.parameters
    below = _below(found)
    if found["numpy"] or not below[0]:
        pattern = _NUMPY_ITEM if found["numpy"] else _MARKDOWN_ITEM
        end = _read_items(pattern, found.string, found.end(), entries)
        return end if end > found.end() else 0
    block = dedent(below[0])
    end = _read_items(_GOOGLE_ITEM, block, 0, entries) or _read_items(_MARKDOWN_ITEM, block, 0, entries)
    # A list with a line that is not understood stays in the text as well.
    return below.end() if end == len(block) else 0


def _read_items(pattern: re.Pattern[str], text: str, position: int, entries: dict[str, Entry]) -> int:
    while found := pattern.match(text, position):
        kind, said = (found["type"] or "").strip(), _joined(found["first"], found["below"])
        for name in _WORD.findall(found["names"]):
            entries[name] = Entry(name, kind, said)
        position = found.end()
    return position


def _below(found: re.Match[str]) -> re.Match[str]:
    below = _INDENTED.match(found.string, found.end())
    assert below
    return below


def _joined(first: str, below: str) -> str:
    return (first + dedent(below)).strip() if below else first.strip()

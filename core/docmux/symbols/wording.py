"""Short ways of saying what a symbol is, for reads and hits alike."""

import re
from collections.abc import Sequence

from docmux.paging import clip
from docmux.symbols.model import Symbol

MIN_SIGNATURE = 160
MAX_RESULT = 60
MAX_DEFAULT = 24

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+(?![a-z])|(?<=。)")
_RECEIVER = re.compile(r"^func \([^()]*\) ")
"""That of a Go method, which its full name makes needless."""
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\((?>(?:[^()\s]|\([^()\s]*\))*)\)")
_ESCAPE_OR_BOLD = re.compile(
    r"\\(?=<)|\*\*(?=[A-Z])|(?<=[:.\w])\*\*(?!\w)|\*\*(?=[a-z][a-z -]{0,60}(?<! )\*\*)"
)


def declaration(symbol: Symbol) -> str:
    return symbol.signatures[0] if symbol.signatures else symbol.name


def home_of(member: Symbol) -> str:
    """The name of the type that a member is written in. Empty for what a module defines."""
    owner = member.owner
    return owner.local_name if owner and owner.owner else ""


def signature(symbol: Symbol, name: str, size: int) -> str:
    """Its declaration on one line, under `name`. Past `size` it loses its types, and then its last parameters."""
    written = _RECEIVER.sub("func ", " ".join(declaration(symbol).split("\n")))
    own = re.search(rf"(?<![\w$@.]){re.escape(symbol.name)}(?![\w$])", written)
    if not own:
        return clip(f"{name}: {written}" if symbol.signatures else name, size + len(name))
    start, rest = written[: own.start()] + name, written[own.end() :]
    if len(rest) <= size or symbol.kind != "function":
        return start + clip(rest, max(size, MIN_SIGNATURE))
    parameters = [each for each in symbol.api.parameters(symbol) if each.kind == "parameter"]
    shown: list[str] = []
    for number, each in enumerate(parameters):
        if sum(map(len, shown)) + 2 * len(shown) > size * 2 // 3:
            shown.append(f"...{len(parameters) - number} more")
            break
        has_rest = number and parameters[number - 1].passing in ("name", "rest")
        shown += ["*"] if each.passing == "name" and not has_rest else []
        shown.append(_without_type(each))
    result = f" -> {symbol.type}" if 0 < len(symbol.type) <= MAX_RESULT else ""
    return f"{start}({', '.join(shown)}){result}"


def _without_type(parameter: Symbol) -> str:
    marks = re.match(r"[*.]*", declaration(parameter))
    optional = "?" if f"{parameter.name}?" in declaration(parameter) else ""
    default = f"={clip(parameter.default, MAX_DEFAULT)}" if parameter.default else ""
    return f"{marks[0] if marks else ''}{parameter.name}{default or optional}"


def notes_on(symbol: Symbol, shown: str) -> list[str]:
    """A sentence for each fact that its signature and the `shown` text leave out."""
    notes = [symbol.deprecated]
    if symbol.default and symbol.default not in declaration(symbol) and symbol.default not in shown:
        notes.append(f"Default: {symbol.default}")
    notes += [symbol.since and f"Since {symbol.since}", symbol.condition and f"Needs {symbol.condition}"]
    return [note if note.rstrip("`").endswith((".", "!", "\n")) else f"{note}." for note in notes if note]


def plain_prose(markdown: str) -> str:
    """Prose without its line breaks, emphasis and the addresses of its links."""
    return " ".join(_ESCAPE_OR_BOLD.sub("", _LINK.sub(r"\1", markdown)).split())


def sentences(markdown: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(plain_prose(markdown)) if each]


def first_sentence(symbol: Symbol, size: int) -> str:
    paragraph = symbol.api.markdown(symbol.text.partition("\n\n")[0]).partition("\n\n")[0]
    return "" if paragraph.startswith("```") else clip("".join(sentences(paragraph)[:1]), size)


def listed(label: str, names: Sequence[str], size: int) -> str:
    """As many of `names` as fit."""
    shown: list[str] = []
    length = 0
    for name in names:
        length += len(name) + 2
        if length > size and shown:
            break
        shown.append(name)
    more = f", ...{len(names) - len(shown)} more" if len(shown) < len(names) else ""
    return f"{label} {', '.join(shown)}{more}" if shown else ""

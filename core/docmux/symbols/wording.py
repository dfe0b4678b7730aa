"""Short ways of saying what a symbol is, for reads and hits alike."""

import re

from docmux.paging import clip
from docmux.symbols.model import Symbol

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+(?![a-z])|(?<=。)")
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\([^()\s]*\)")
_ESCAPE_OR_BOLD = re.compile(r"\\(?=<)|\*\*(?=[A-Z])|(?<=[:.\w])\*\*(?!\w)")


def declaration(symbol: Symbol) -> str:
    return symbol.signatures[0] if symbol.signatures else symbol.name


def home_of(member: Symbol) -> str:
    """The name of the type that a member is written in. Empty for what a module defines."""
    owner = member.owner
    return owner.local_name if owner and owner.owner else ""


def notes_on(symbol: Symbol) -> list[str]:
    """A sentence for each fact that its signature and text leave out."""
    notes = [symbol.deprecated]
    if symbol.default and symbol.default not in declaration(symbol) and symbol.default not in symbol.text:
        notes.append(f"Default: {symbol.default}")
    notes += [symbol.since and f"Since {symbol.since}", symbol.condition and f"Needs {symbol.condition}"]
    return [note if note.rstrip("`").endswith((".", "!", "\n")) else f"{note}." for note in notes if note]


def one_line(markdown: str) -> str:
    """Prose without its line breaks, emphasis and the addresses of its links."""
    return " ".join(_ESCAPE_OR_BOLD.sub("", _LINK.sub(r"\1", markdown)).split())


def sentences(markdown: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(one_line(markdown)) if each]


def first_sentence(symbol: Symbol, size: int) -> str:
    paragraph = symbol.api.markdown(symbol.text.partition("\n\n")[0]).partition("\n\n")[0]
    return "" if paragraph.startswith("```") else clip("".join(sentences(paragraph)[:1]), size)

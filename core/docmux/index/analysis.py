"""How text becomes terms, the same for documents and queries.

Tantivy's own analysers do the work on each word. Python only rewrites what they would get wrong,
and looks once at each distinct run of non-space characters for the names in it.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

MAX_TERM_BYTES = 130
STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish",
}  # fmt: skip

HIRAGANA, KATAKANA = "ぁ-ゖ", "ァ-ヺー"
_SYLLABLES = "々㐀-䶿一-鿿\U00020000-\U0003134f가-힣"
CJK = re.compile(f"[{HIRAGANA}{KATAKANA}{_SYLLABLES}]+")
_SYLLABLE = re.compile(f"[{_SYLLABLES}]")
# Writers differ on whether a long loan word ends in the long vowel mark.
_LONG_VOWEL = re.compile(f"ー(?<=[{KATAKANA}]{{4}})(?![{KATAKANA}])")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
_PLUS_PLUS = re.compile(r"\+\+(?<=\b[A-Za-z]\+\+)")
_SHARP = re.compile(r"#(?<=\b[A-Za-z]#)(?!\w)")
_NAME = re.compile(r"(?:(?<![\w.-])(?:--?|[@$.]))?\w++(?:(?:::|[-./:])\w++)*+")
_CAMEL_WORD = re.compile(r"\b(?=[A-Za-z0-9]*?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z0-9]+")
CAMEL_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")


def language_code(language: str) -> str:
    """`pt` for `pt-BR` or `Portuguese`; English if none is given."""
    name = re.split("[-_]", language.strip().lower())[0] or "en"
    return next((code for code, full in STEMMERS.items() if full == name), name)


def splitter() -> TextAnalyzerBuilder:
    return TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(MAX_TERM_BYTES))


@lru_cache
def stemmer(code: str) -> TextAnalyzer:
    """The analyser for a language. Where there is no stemmer, the words in Latin script are mostly English."""
    language = STEMMERS.get(code, "english")
    steps = [Filter.ascii_fold(), Filter.stemmer(language)]
    builder = splitter().filter(Filter.lowercase())
    # Other languages' stemmers need the accents to recognise an ending.
    for step in steps if language == "english" else reversed(steps):
        builder = builder.filter(step)
    return builder.build()


@lru_cache(maxsize=4096)
def stem(word: str, code: str) -> str:
    return "".join(stemmer(code).analyze(word)[:1])


def normalise(text: str) -> str:
    if text.isascii():
        return text
    return _LONG_VOWEL.sub("", unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).replace("™", " ")))


def bigrams(run: str) -> list[str]:
    """Chinese, Japanese and Korean don't set words apart, so each pair of characters is a term."""
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def prepare(text: str) -> str:
    """`text` rewritten so that splitting at punctuation gives the right terms."""
    if not text.isascii():
        text = CJK.sub(lambda run: f" {' '.join(bigrams(run[0]))} ", normalise(text))
    return _SHARP.sub("sharp ", _PLUS_PLUS.sub("plusplus ", text))


def names_in(chunk: str) -> list[str]:
    """The identifiers, flags and versions that a run of non-space characters holds, or itself if a symbol."""
    found = _NAME.findall(chunk.lower())
    return [name for name in found if not name.isalnum()] if found else [chunk.strip("`")]


def camel_parts(word: str) -> str:
    return CAMEL_BREAK.sub(" ", word)


@dataclass(frozen=True, slots=True)
class Analysed:
    text: str
    """For the stemming analyser: the text in order, then the parts of its compound words."""
    names: str
    """Terms to index as they are."""
    chunks: dict[str, None]


def analyse(text: str) -> Analysed:
    prepared = prepare(text)
    chunks = dict.fromkeys(prepared.split())
    extras = list(filter(None, map(_extras, chunks)))
    parts = [part for part, _ in extras if part]
    chunks |= dict.fromkeys(parts)
    if not prepared.isascii():
        # One character can be a word, which no pair would match.
        parts += dict.fromkeys(_SYLLABLE.findall(prepared))
    return Analysed(" ".join([prepared, *parts]), " ".join([names for _, names in extras]), chunks)


@lru_cache(maxsize=30_000)
def _extras(chunk: str) -> tuple[str, str] | None:
    if len(chunk) > 500:
        return None
    parts = " ".join(map(camel_parts, _CAMEL_WORD.findall(chunk)))
    names = dict.fromkeys(form for name in names_in(chunk) for form in _forms(name))
    return (parts, " ".join(names)) if parts or names else None


def _forms(name: str) -> list[str]:
    """A name, and the shorter names that someone may look for it by."""
    bare = re.sub(r"^(?:[-@$.]+|v(?=\d))", "", name)
    shorter = [bare, *re.split("[/:]+", bare), *re.split("[./:]+", bare)]
    return [name, *(form for form in shorter if re.search(r"[^\W_][\W_]+[^\W_]", form))]

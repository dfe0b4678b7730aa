"""How text becomes terms, the same for documents and queries.

Tantivy's analysers split, fold and stem. They run once for each distinct chunk (a run of non-space
characters), and the result is remembered: stemming every occurrence takes twice as long.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

MAX_TERM_BYTES = 130
MAX_NAME_LENGTH = 300
REMEMBERED_CHARACTERS = 4_000_000
STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish",
}  # fmt: skip

HIRAGANA, KATAKANA = "ぁ-ゖ", "ァ-ヺー"
_SYLLABLES = "々㐀-䶿一-鿿\U00020000-\U0003134f가-힣"
_THAI = "\u0e01-\u0e4e"
CJK = re.compile(f"[{HIRAGANA}{KATAKANA}{_SYLLABLES}{_THAI}]+")
_SYLLABLE = re.compile(f"[{_SYLLABLES}]")
# Writers differ on whether a long loan word ends in the long vowel mark.
_LONG_VOWEL = re.compile(f"ー(?<=[{KATAKANA}]{{4}})(?![{KATAKANA}])")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
# Marks that writers often leave out, beyond the Latin ones that Tantivy folds: stress marks, Greek accents,
# the dots on Cyrillic `ё`, the hamza on Arabic's alef, and the vowel points of Hebrew and Arabic.
_MARKED = re.compile(
    "[\u0300-\u036fΆ-ΐΪ-ΰϊ-ώ\u1f00-\u1ffcЀЁЍѐёѝآأإ\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670]+"
)
_PLUS_PLUS = re.compile(r"\+\+(?<=\b[A-Za-z]\+\+)")
_SHARP = re.compile(r"#(?<=\b[A-Za-z]#)(?!\w)")
_NAME = re.compile(r"(?:(?<![\w.-])(?:--?|[@$.]))?\w++(?:(?:::|[-./:])\w++)*+")
_NAME_PREFIX = re.compile(r"^(?:[-@$.]+|v(?=\d))")
_PUNCTUATION = "\"'()[]{}<>,:;!?*"
_ASCII = bytes(range(128))
CAMEL_BREAK = re.compile(r"(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z0-9])(?=.[a-z]{2}))")


def language_code(language: str) -> str:
    """`pt` for `pt-BR` or `Portuguese`; English if none is given."""
    name = re.split("[-_]", language.strip().lower())[0] or "en"
    return next((code for code, full in STEMMERS.items() if full == name), name)


def language_problem(language: str) -> str:
    """What to tell a user whose `language` changes nothing. Scripts that are split by character need no stemmer."""
    if language_code(language) in (
        *STEMMERS,
        "zh",
        "ja",
        "ko",
        "th",
        "chinese",
        "japanese",
        "korean",
        "thai",
    ):
        return ""
    known = ", ".join(STEMMERS)
    return (
        f"language: {language!r} has no stemmer, so its words are stemmed as English; these have one: {known}"
    )


def _splitter() -> TextAnalyzerBuilder:
    return TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(MAX_TERM_BYTES))


split_words = _splitter().build().analyze


@lru_cache
def stemmer(code: str, accented: bool = False) -> TextAnalyzer:
    """The analyser for a language. Where there is no stemmer, the words in Latin script are mostly English.

    It drops accents first, so that a word is found however it is typed. With `accented` it drops them
    last, as some endings are known only by them.
    """
    steps = [Filter.ascii_fold(), Filter.stemmer(STEMMERS.get(code, "english"))]
    builder = _splitter().filter(Filter.lowercase())
    for step in reversed(steps) if accented else steps:
        builder = builder.filter(step)
    return builder.build()


@lru_cache(maxsize=8192)
def stem(word: str, code: str) -> str:
    return "".join(stemmer(code).analyze(normalise(word))[:1])


def stems(word: str, code: str) -> list[str]:
    """Its stem, and the other one that it has by its accents, if any."""
    return list(dict.fromkeys([stem(word, code), *_accented_stems(normalise(word), code)[:1]]))


def _accented_stems(text: str, code: str) -> list[str]:
    if text.isascii() or STEMMERS.get(code, "english") == "english":
        return []
    plain = stemmer(code).analyze(text)
    return [each for each in stemmer(code, accented=True).analyze(text) if each not in plain]


def _beyond_ascii(text: str) -> str:
    """Usually a few characters, which are far quicker to examine than the whole."""
    return "" if text.isascii() else text.encode(errors="replace").translate(None, _ASCII).decode()


def normalise(text: str) -> str:
    rare = _beyond_ascii(text)
    if _INVISIBLE.search(rare):
        text = _INVISIBLE.sub("", text)
    if not rare:
        return text
    # NFKC would join `TM` to its word, and the other two don't survive a change of case.
    text = unicodedata.normalize("NFKC", text.replace("™", " ")).replace("İ", "I").replace("ς", "σ")
    if _MARKED.search(rare):
        text = _MARKED.sub(_unmarked, text)
    return _LONG_VOWEL.sub("", text)


def _unmarked(found: re.Match[str]) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", found[0]) if not unicodedata.combining(each))


def bigrams(run: str) -> list[str]:
    """Chinese, Japanese, Korean and Thai don't set words apart, so each pair of characters is a term."""
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def prepare(text: str) -> str:
    """`text` rewritten so that splitting at punctuation gives the right terms."""
    text = normalise(text)
    if CJK.search(_beyond_ascii(text)):
        text = CJK.sub(lambda run: f" {' '.join(bigrams(run[0]))} ", text)
    if "+" in text:
        text = _PLUS_PLUS.sub("plusplus ", text)
    return _SHARP.sub("sharp ", text) if "#" in text else text


def names_in(chunk: str) -> list[str]:
    """The identifiers, flags and versions that a run of non-space characters holds, or itself if a symbol."""
    found = _NAME.findall(chunk.lower())
    return [name for name in found if not name.isalnum()] if found else [chunk.strip("`")]


def camel_parts(word: str) -> str:
    return CAMEL_BREAK.sub(" ", word)


class Analysed(NamedTuple):
    """Terms with spaces between them."""

    stems: str
    """Those of the words in order, then those of the parts of compound words."""
    names: str
    chunks: list[str]


def analyse(text: str, language: str) -> Analysed:
    known = _known.get(language)
    if known is None or known.size > REMEMBERED_CHARACTERS:
        known = _known[language] = _Chunks(language)
    chunks = prepare(text).split()
    # Indexing spends its time here, so each pass over the chunks runs in C.
    stems = " ".join(map(known.__getitem__, chunks))
    extras = list(filter(None, map(known.extras.get, chunks)))
    return Analysed(
        stems + "".join([each[0] for each in extras]), "".join([each[1] for each in extras]), chunks
    )


def spellings(chunks: Iterable[str]) -> set[str]:
    """The words in `chunks` as they are spelt, in lower case: for correcting and completing queries."""
    words = split_words(" ".join(chunks))
    return {word.lower() for word in words + _camel_parts(words) if word.isalpha() and not CJK.match(word)}


class _Chunks(dict[str, str]):
    """Each chunk's stems."""

    def __init__(self, language: str) -> None:
        self.size = 0
        self.extras: dict[str, tuple[str, str]] = {}
        """For the chunks that have any, their further stems and their names, each after a space."""
        self._language = language
        self._stems = stemmer(language).analyze

    def __missing__(self, chunk: str) -> str:
        parts, names = _accented_stems(chunk, self._language), []
        bare = chunk.strip(_PUNCTUATION).removesuffix(".")
        if CJK.match(chunk):
            # One character can be a word, which no pair would match.
            parts += _SYLLABLE.findall(chunk) if len(chunk) > 1 else []
        elif not (bare.isalpha() and (bare[1:].islower() or bare.isupper())):
            if not chunk.islower() and (pieces := _camel_parts(split_words(chunk))):
                parts += self._stems(" ".join(pieces))
            if not bare.isalnum():
                forms = dict.fromkeys([form for name in names_in(chunk) for form in _forms(name)])
                names = [form for form in forms if len(form) < MAX_NAME_LENGTH]
        if parts or names:
            self.extras[chunk] = " ".join(["", *parts]), " ".join(["", *names])
        self.size += len(chunk)
        stems = self[chunk] = " ".join(self._stems(chunk))
        return stems


_known: dict[str, _Chunks] = {}


def _camel_parts(words: list[str]) -> list[str]:
    mixed = (word for word in words if not (word[1:].islower() or word.isupper() or word.isdigit()))
    return [part for word in mixed if len(parts := CAMEL_BREAK.split(word)) > 1 for part in parts]


def _forms(name: str) -> list[str]:
    """A name, and the shorter names that someone may look for it by."""
    if name[:1] not in "-@$.v" and not ("." in name or "/" in name or ":" in name):
        return [name]
    bare = _NAME_PREFIX.sub("", name)
    shorter = bare.replace(":", "/").split("/")
    shorter += [piece for each in shorter if "." in each for piece in each.split(".")]
    return [name, *(form for form in (bare, *shorter) if form and not form.isalnum())]

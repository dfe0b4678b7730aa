"""How text is split, folded and stemmed, the same for documents and queries."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

MAX_TERM_BYTES = 130
STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish",
}  # fmt: skip
_SPLIT_BY_CHARACTER = ("zh", "ja", "ko", "th", "chinese", "japanese", "korean", "thai")

HIRAGANA, KATAKANA = "ぁ-ゖ", "ァ-ヺー"
_SYLLABLES = "々㐀-䶿一-鿿\U00020000-\U0003134f가-힣"
_THAI = "\u0e01-\u0e4e"
CJK = re.compile(f"[{HIRAGANA}{KATAKANA}{_SYLLABLES}{_THAI}]+")
SYLLABLE = re.compile(f"[{_SYLLABLES}]")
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
_NAME = re.compile(r"(?:(?<![\w.-])(?:--?|[@$.]))?\w++(?>(?:(?:::|[-./:])\w++)*)")
_ASCII = bytes(range(128))
CAMEL_BREAK = re.compile(r"(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z0-9])(?=.[a-z]{2}))")


def language_code(language: str) -> str:
    """`pt` for `pt-BR` or `Portuguese`; English if none is given."""
    name = re.split("[-_]", language.strip().lower())[0] or "en"
    return next((code for code, full in STEMMERS.items() if full == name), name)


def language_problem(language: str) -> str:
    """What to tell a user whose `language` changes nothing."""
    if language_code(language) in STEMMERS or language_code(language) in _SPLIT_BY_CHARACTER:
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


@lru_cache(maxsize=1024)
def stems(word: str, code: str) -> tuple[str, ...]:
    """Its stem, and the other one that it has by its accents, if any."""
    return tuple(dict.fromkeys([stem(word, code), *accented_stems(normalise(word), code)[:1]]))


def accented_stems(text: str, code: str) -> list[str]:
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

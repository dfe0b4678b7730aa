"""Pasted errors: what to keep of a stack trace, and how much of a message a statement in code holds."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from docmux.ranking.query import FILLER, MAX_QUERY_LENGTH

SURE_RUN = 5
SURE_WORDS = 8
SURE_SHARE = 0.7
MIN_WORDS = 3
PHRASE_WORDS = 4
MAX_PHRASES = 4

_FRAME = re.compile(
    r"""^[ \t]*+
    (?: Traceback\ \(most.* | File\ ".*(?>(?:\n[ \t]{4,}+\S.*)*)  # Python
      | at\ \S.*(?::\d+|\)|\{)                               # JavaScript and Rust
      | (?:\S.*\)\n\t)?\S+\.go:\d+(?:\ \+0x.*)? | goroutine\ \d+\ \[.*  # Go
    )$""",
    re.M | re.X,
)
_INSTALLED = re.compile(r"(?:site-packages|dist-packages|node_modules)[/\\]((?:@[\w.-]+[/\\])?\w[\w-]*)")
_STRING = re.compile(r""""((?>(?:[^"\\\n]++|\\.)*))"|'((?>(?:[^'\\\n]++|\\.)*))'|`((?>(?:[^`\\]++|\\.)*))`""")
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*+\}|%(?:\(\w+\))?[-+#\d.]*+[a-z]|\\[nt]")
_WORD = re.compile(r"[^\W\d_]++")
_PLAIN_WORDS = re.compile(r"(?<![\w'\"/.-])[A-Za-z]++(?:,? [A-Za-z]++(?![\w'/(-]|\.\w)){2,}")


class Likeness(NamedTuple):
    words: int
    """How many words of the statement's strings the query has, in runs and in their order."""
    is_sure: bool
    longest_run: list[str]

    def is_quoted_in(self, text: str) -> bool:
        """Whether a text has the start of that run. A page often cuts a long message short."""
        start, words = " ".join(self.longest_run[:SURE_WORDS]), " ".join(_WORD.findall(text.lower()))
        return len(self.longest_run) >= MIN_WORDS and f" {start} " in f" {words} "


def without_trace(query: str) -> tuple[str, list[str]]:
    """A query less the frames of any stack trace, and the packages that those are in, the last called first."""
    rest = _FRAME.sub("", query)
    if rest == query or not rest.strip():
        return query, []
    packages = [name.replace("\\", "/") for name in _INSTALLED.findall(query)]
    # Python's traces end with the failing call and the message. Others start with them.
    if 'File "' in query:
        return " ".join(rest.split())[-MAX_QUERY_LENGTH:], list(dict.fromkeys(reversed(packages)))
    return " ".join(rest.split())[:MAX_QUERY_LENGTH], list(dict.fromkeys(packages))


def likeness(query: str, code: str) -> Likeness:
    """Whatever lies between the runs is taken for the user's values."""
    strings = " ".join("".join(each) for each in _STRING.findall(code))
    if not strings and names_an_error(query):
        strings = code  # A line from the middle of a long string has no quotes.
    template, asked = (_WORD.findall(text.lower()) for text in (_PLACEHOLDER.sub(" ", strings), query))
    blocks = SequenceMatcher(None, template, asked, autojunk=False).get_matching_blocks()
    runs = [template[start : start + size] for start, _, size in blocks if size > 1]
    words, longest = sum(map(len, runs)), max(runs, key=len, default=[])
    telling = sum(word not in FILLER for run in runs for word in run)
    # So few words may be in any question, unless they are all that there is.
    share = SURE_SHARE if words > MIN_WORDS or names_an_error(query) else 1
    is_most = words >= min(share * len(template), share * len(asked), SURE_WORDS) or len(longest) >= SURE_RUN
    # A short message may be cut by its values into pieces too small to count as runs.
    is_pasted = names_an_error(query) or (looks_filled(query) and MIN_WORDS < len(template) >= len(asked) / 2)
    if runs and is_pasted and MIN_WORDS <= len(template) == sum(each.size for each in blocks):
        return Likeness(len(template), True, longest)
    is_sure = words >= MIN_WORDS and telling >= MIN_WORDS - (words > MIN_WORDS) and is_most
    return Likeness(words, is_sure, longest)


def phrases_of(query: str) -> list[str]:
    """A few runs of plain words, of which a message's template is likely to hold one on a single line."""
    runs = sorted((found[0].split() for found in _PLAIN_WORDS.finditer(query)), key=len, reverse=True)
    windows = [
        run[start : start + PHRASE_WORDS]
        for run in runs
        for start in dict.fromkeys([max(len(run) - PHRASE_WORDS, 0), *range(0, len(run) - PHRASE_WORDS, 2)])
    ]
    telling = [" ".join(each) for each in windows if sum(word.lower() not in FILLER for word in each) > 1]
    return telling[:MAX_PHRASES]


def looks_filled(phrase: str) -> bool:
    """Whether it may hold values that a template would have a gap for."""
    return bool(re.search(r"[^A-Za-z ,.;:!?-]", phrase))


def names_an_error(query: str) -> bool:
    return bool(re.search(r"(?:Error|Exception|Warning|error|panic)\]?: ", query))


def looks_pasted(query: str) -> bool:
    """Whether it reads as a program's message, and not as a question or key words."""
    has_marks = names_an_error(query) or re.search(r"[`\"“]\S{1,80} \S{1,80} \S", query)
    is_sentence = query[:1].isupper() and not query.rstrip().endswith("?")
    return bool(has_marks or is_sentence) and bool(phrases_of(query))

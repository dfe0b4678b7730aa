"""Fuzzy search over the nodes of a few files, with no index."""

import re
import unicodedata
from collections.abc import Sequence

from docmux import check_cancelled
from docmux_mdsel.nodes import ParsedFile

MAX_HITS = 10
WORD_CUTOFF = 0.7
PREVIEW = 100

_WORD = re.compile(r"\w+")


def search(query: str, files: Sequence[ParsedFile]) -> str:
    wanted = _plain(query)
    nodes = [(file, node, _plain(node.text)) for file in files for node in file.root.nested]
    likeness = _likeness(wanted, {word for *_, text in nodes for word in _WORD.findall(text)})
    scored = sorted(
        ((_score(wanted, likeness, text), file, node) for file, node, text in nodes), key=lambda hit: -hit[0]
    )
    hits = []
    for score, file, node in scored[:MAX_HITS]:
        if score:
            line = max(node.text.split("\n"), key=lambda line: _score(wanted, likeness, _plain(line)))
            start = max(line.lower().find(wanted) - PREVIEW // 3, 0) if len(line) > PREVIEW else 0
            before, after = "..." if start else "", "..." if len(line) > start + PREVIEW else ""
            preview = before + line[start : start + PREVIEW] + after
            hits.append(f"{file.namespace}::{node.selector} ({score}% match)\n  {preview.strip()}\n")
    return (
        f'Search results for "{query}":\n\n' + "\n".join(hits) if hits else f"No matches found for: {query}"
    )


def _plain(text: str) -> str:
    check_cancelled()
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _likeness(query: str, vocabulary: set[str]) -> list[dict[str, float]]:
    """For each word of the query, the words of the files that are like it, and how much, up to 1."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = (
        process.extract(
            word, list(vocabulary), scorer=OSA.normalized_similarity, score_cutoff=WORD_CUTOFF, limit=None
        )
        for word in _WORD.findall(query)
    )
    return [{word: similarity for word, similarity, _ in each} for each in found]


def _score(query: str, likeness: list[dict[str, float]], text: str) -> int:
    """100 if equal, from 80 if it holds the query, and less by its words; a shorter text scores higher."""
    check_cancelled()
    share = min(len(query) / max(len(text), 1), 1)
    if query in text:
        return 100 if query == text else int(80 + 19 * share)
    words = set(_WORD.findall(text))
    found = sum(max((like[word] for word in like.keys() & words), default=0) for like in likeness)
    return int(found / len(likeness) * (60 + 19 * share)) if found and 2 * found >= len(likeness) else 0

"""Saying that something is not there. An agent believes it, so it is said only of what was searched."""

import re
from collections.abc import Iterator

from docmux.names import nearest_names
from docmux.packages.tables import Tables
from docmux.ranking.misses import absences, listed_words
from docmux.search.formerly import formerly, gone_words
from docmux.search.grep import Grep
from docmux.search.mentions import lacking_in
from docmux.search.names import Names
from docmux.search.notes import some, unready
from docmux.search.pasted import looks_filled
from docmux.search.resolve import FEW_WORDS, KEY_WORDS, Question
from docmux.search.retrieve import Retrieval
from docmux.symbols.lookup import Found, child_of, children_of
from docmux.symbols.naming import steps_in
from docmux.symbols.wording import listed

LIST_SIZE = 600
OTHER_CLASS = " If you mean another package's, name that package."

_KEYWORD = re.compile(r"(?<![\w.$?&-])([A-Za-z_]\w*)=(?!=)")


def no_member(packages: Tables, found: Found, size: int = LIST_SIZE) -> str:
    """What to say of a name that leads only part of the way. It lists `size` bytes of the names that there are."""
    owner, name = found.symbol, found.rest[0]
    if owner.kind == "import":
        return f"{found.name} comes from a package that is not installed or cannot be read."
    children = children_of(owner)
    names = [key for key, each in children.items() if not key.startswith("__") and each.passing != "rest"]
    unexpanded = owner.api.unexpanded(owner)
    # A value whose type is not known may have any member.
    if unexpanded or not (names or owner.kind in ("module", "class", "function")):
        start = f"`{name}` is not among the known names of {found.name}."
    elif owner.kind == "function":
        start = f"{found.name} has no parameter `{name}`."
    else:
        start = (
            f"{found.name} has no member{' or parameter' if owner.api.parameters(owner) else ''} `{name}`."
        )
    near = nearest_names(name, names)
    others = listed("It has:", list(dict.fromkeys([*near, *names])), size) if size else ""
    return " ".join(
        filter(None, [start, formerly(packages, found, name), *unexpanded[:2], others and f"{others}."])
    )


def unknown_symbol(question: Question, retrieval: Retrieval) -> str:
    """What to say of a name of which not even the first step is known."""
    first, *rest = steps_in(question.query)
    if lacking := lacking_in(question.query, question.asked, question.mentions):
        return lacking[0]
    modules = {module for each in question.among for module in each.modules}
    if first in modules:
        return f"{first} has no API that can be read, as when it comes with no types; search its code for the name."
    names, guesses = Names(question.packages, question.among), []
    for near in nearest_names(first, modules.union(retrieval.names_starting(first[:2]))):
        defined = [name for _, name in retrieval.definitions(near, question.among)]
        start = near if near in modules or not defined else defined[0]
        guesses += [repr(each.name) for each in names.find(".".join([start, *rest]))[:1] if not each.rest]
    advice = f"did you mean {' or '.join(guesses)}?" if guesses else "start it with its package's name."
    said = f"{question.query[:200]!r} is neither a URI nor a name in the indexed packages; {advice}"
    return " ".join([said, *unready(question)])


def absent_members(question: Question, grep: Grep) -> Iterator[str]:
    """For `Engine.execute`, and for `httpx.Client(retries=3)`."""
    query, called = question.query, []
    for name, meanings in question.symbols.items():
        for found in meanings[:1]:
            # After a module, a word in a sentence may be anything, as in `pandas.org`.
            is_member = found.symbol.kind in ("class", "function")
            if not found.rest:
                called += [found] if name in query and found.symbol.api.parameters(found.symbol) else []
            elif name in query and (is_member or len(query.split()) <= FEW_WORDS or f"{name}(" in query):
                # Packages that are not indexed may have another class of that name.
                is_guess = steps_in(name)[0] == found.symbol.name and not question.names_a_package
                yield no_member(question.packages, found) + (OTHER_CLASS if is_guess and is_member else "")
            elif is_member and not found.symbol.api.unexpanded(found.symbol):
                yield no_member(question.packages, found, size=0)
    if len(called) == 1 and not called[0].symbol.api.unexpanded(symbol := called[0].symbol):
        # In a whole sentence, a name that no package has is the asker's own.
        sought = grep.sought if len(query.split()) <= KEY_WORDS else []
        absent = [each for each in sought if grep.lacks(each) and each.isidentifier() and each in query]
        wrong = [
            each for each in dict.fromkeys([*_KEYWORD.findall(query), *absent]) if not child_of(symbol, each)
        ]
        taken = listed("It takes:", [each.name for each in symbol.api.parameters(symbol)], LIST_SIZE)
        if wrong:
            yield f"{called[0].name} takes no `{'` or `'.join(wrong)}`. {taken}."
    yield from gone_words(question)


def absent_texts(question: Question, retrieval: Retrieval, grep: Grep, is_sure: bool) -> list[str]:
    """Where there are packages, text is absent only if their files were scanned for it too."""
    if not question.among:
        is_whole = all(scope.tracker.is_searchable for scope in question.scopes)
        return list(absences(retrieval.readings)) if is_whole else []
    if is_sure and retrieval.messages:
        return []  # They are the values that were filled in.
    first = retrieval.readings[0]
    # Once the answer is sure, wrong guesses at it mislead nobody.
    readings = [first] if is_sure else retrieval.readings
    phrases = [] if is_sure else [each for each in first.absent_phrases if not looks_filled(each)]
    texts = [*(name for each in readings for name in each.absent_names), *first.absent_words, *phrases]
    texts += [] if question.lookup else retrieval.unknown_steps
    absent = list(filter(grep.lacks, dict.fromkeys(texts)))
    own = [scope.tracker for scope in question.scopes if not scope.tracker.mount.package]
    if not (absent and grep.searched and all(each.is_searchable for each in own)):
        return []
    names = list(dict.fromkeys(each.name for each in grep.searched))
    where = f"the docs or source of {some(names, 3)}"
    left = f" Not scanned: {some([each.name for each in grep.left])}." if grep.left else ""
    return [f"{listed_words(absent)} {'occurs' if len(absent) == 1 else 'occur'} nowhere in {where}.{left}"]

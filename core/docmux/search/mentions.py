"""Which sources and packages a query names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from docmux.mounts.scopes import Scope, loose, names_of, with_nested
from docmux.mounts.tracker import Tracker
from docmux.ranking.dictionary import is_word

_CHUNK = re.compile(r"[@\w][\w@./:-]*")
_STEP_END = re.compile(r"[./:]|$")


@dataclass(frozen=True)
class Mention:
    """A word of a query that is the name of a source or member."""

    word: str
    """As the query has it."""
    trackers: list[Tracker]
    sure: bool
    """False where it may be just a word, as `requests` is in `retry failed requests`."""

    @property
    def label(self) -> str:
        return self.trackers[0].mount.label


def named_in(wordings: Sequence[str], scopes: Sequence[Scope]) -> list[Mention]:
    """Those of the first wording come first."""
    known, libraries = _by_name(scopes)
    found = list(_mentions(wordings, known, scopes))
    if any(each.sure for each in found if each.word in wordings[0] and each.trackers[0].mount.member):
        # Once one package is surely meant, a plain word is just that: `httpx retry failed requests`.
        found = [each for each in found if each.sure or not each.trackers[0].mount.member]
    # A language's own library has modules such as `json` and `http`, which any query may have as words.
    if not any(each.trackers[0].mount.member for each in found):
        found += _mentions(wordings[:1], libraries, scopes)
    return list({loose(each.word): each for each in sorted(found, key=lambda each: each.sure)}.values())


def lacking_in(query: str, scopes: Sequence[Scope], named: Sequence[Mention]) -> list[str]:
    """A line for each member that the query names, but that is not there."""
    mounts = [scope.tracker.mount for scope in scopes if scope.tracker.mount.may_have_members]
    if not mounts:
        return []
    found = {mention.word for mention in named}
    lines = []
    for place, chunk in enumerate(_chunks(query)):
        for word in takewhile(lambda start: start not in found, _starts(chunk)):
            reasons = [mount.lacks(word) for mount in mounts]
            if all(reasons) and (word != chunk or place == 0 or not (found or is_word(word))):
                lines.append(reasons[0])
                break
    return list(dict.fromkeys(lines))


def _by_name(scopes: Sequence[Scope]) -> tuple[dict[str, list[Tracker]], dict[str, list[Tracker]]]:
    """What a query can single out, by `loose` name: one source of several, or a member that is under no other.

    The languages' own libraries come apart.
    """
    known: dict[str, list[Tracker]] = {}
    libraries: dict[str, list[Tracker]] = {}
    for scope in scopes:
        tracker = scope.tracker
        if len(scopes) > 1 and not tracker.mount.member and not tracker.members:
            known.setdefault(loose(tracker.mount.name), []).append(tracker)
        for name, member in () if scope.prefix else tracker.members.items():
            if name.rpartition("/")[0] in tracker.members:
                continue
            package, names = member.mount.package, names_of(member)
            is_standard = package and package.is_standard
            if package and is_standard:
                names += [module for each in (package, package.types) if each for module in each.modules]
            elif name.startswith("@") and member.mount.member and member.mount.member.eager:
                names += [name.partition("/")[0], name[1:].partition("/")[0]]
            for each in dict.fromkeys(map(loose, filter(None, names))):
                (libraries if is_standard else known).setdefault(each, []).append(member)
    return known, libraries


def _mentions(
    wordings: Sequence[str], known: dict[str, list[Tracker]], scopes: Sequence[Scope]
) -> Iterator[Mention]:
    for number, wording in enumerate(wordings if known else ()):
        chunks = _chunks(wording)
        for place, chunk in enumerate(chunks):
            # `react hook form`, for a package that the project chose.
            for spaced in (
                " ".join(chunks[place : place + size]) for size in (3, 2) if place + size <= len(chunks)
            ):
                named = known.get(loose(spaced.replace(" ", "-")), [])
                if chosen := [each for each in named if each.mount.member and each.mount.member.eager]:
                    yield from filter(None, [_mention(spaced, chosen, scopes, False, True)])
            word = next((start for start in _starts(chunk) if loose(start) in known), None)
            is_subject = place == number == 0 or f"{chunk}'s " in wording
            mention = word and _mention(word, known[loose(word)], scopes, word != chunk, is_subject)
            # The other wordings are guesses, so only a package that they surely name counts.
            if mention and (not number or (mention.sure and mention.trackers[0].mount.member)):
                yield mention


def _chunks(query: str) -> list[str]:
    return [chunk.rstrip("./:-") for chunk in _CHUNK.findall(query)]


def _starts(chunk: str) -> list[str]:
    """The names that a chunk starts with, longest first: `a.b.c`, `a.b` and `a`."""
    return [chunk[: end.start()] for end in _STEP_END.finditer(chunk)][::-1]


def _mention(
    word: str, named: list[Tracker], scopes: Sequence[Scope], is_dotted: bool, is_subject: bool
) -> Mention | None:
    # Hundreds of packages that a project never chose have names such as `open`, `path` and `once`.
    chosen = [each for each in named if not each.mount.member or each.mount.member.eager]
    is_sure = is_dotted or (is_subject and bool(chosen)) or not is_word(word)
    if libraries := [each for each in named if each.mount.package and each.mount.package.is_standard]:
        is_language = any(loose(word) in map(loose, names_of(each)) for each in libraries)
        if not (is_language or word.islower()) and all(map(_is_flat, libraries)):
            return None  # `Context.Next` starts with a type of any package, and not with Go's `context`.
        is_sure = is_dotted or (is_subject and (is_language or not is_word(word)))
        chosen = libraries if is_language or (word.islower() and not is_word(word)) else []
    if not (chosen or is_sure):
        return None
    named = chosen or named
    members = [member for scope in scopes for member in scope.tracker.members.values()]
    trackers = [each for one in named for each in (with_nested(one, members) if one.mount.member else [one])]
    return Mention(word, list(dict.fromkeys([*named, *trackers])), is_sure)


def _is_flat(member: Tracker) -> bool:
    return bool(member.mount.package and member.mount.package.is_flat)

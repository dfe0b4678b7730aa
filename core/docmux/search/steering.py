"""Which sources and members a query names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from docmux.mounts.scopes import Scope, loose, names_of, with_nested
from docmux.mounts.tracker import Tracker
from docmux.ranking.dictionary import is_word
from docmux.ranking.query import Subject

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

    def subject(self) -> Subject:
        keys = {scan.key for tracker in self.trackers if (scan := tracker.mount.scan)}
        is_whole = all(tracker.built and not tracker.error for tracker in self.trackers)
        return Subject(self.word, self.trackers[0].mount.label, keys, self.sure, is_whole)


def named_in(query: str, scopes: Sequence[Scope]) -> list[Mention]:
    known = _by_name(scopes)
    if not known:
        return []
    mentions: dict[str, Mention] = {}
    for place, chunk in enumerate(_chunks(query)):
        word = next((start for start in _starts(chunk) if loose(start) in known), None)
        if not word:
            continue
        if mention := _mention(
            word, known[loose(word)], scopes, is_dotted=word != chunk, is_first=place == 0
        ):
            mentions.setdefault(loose(word), mention)
    return list(mentions.values())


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
            if all(reasons) and (word != chunk or place == 0 or not is_word(word)):
                lines.append(reasons[0])
                break
    return list(dict.fromkeys(lines))


def _by_name(scopes: Sequence[Scope]) -> dict[str, list[Tracker]]:
    """What a query can single out, by `loose` name: one source of several, or a member that is under no other."""
    known: dict[str, list[Tracker]] = {}
    for scope in scopes:
        tracker = scope.tracker
        if len(scopes) > 1 and not tracker.mount.member and not tracker.members:
            known.setdefault(loose(tracker.mount.name), []).append(tracker)
        if scope.prefix:
            continue
        for name, member in tracker.members.items():
            if name.rpartition("/")[0] not in tracker.members:
                for each in dict.fromkeys(map(loose, names_of(member))):
                    known.setdefault(each, []).append(member)
    return known


def _chunks(query: str) -> list[str]:
    return [chunk.rstrip("./:-") for chunk in _CHUNK.findall(query)]


def _starts(chunk: str) -> list[str]:
    """The names that a chunk starts with, longest first: `a.b.c`, `a.b` and `a`."""
    return [chunk[: end.start()] for end in _STEP_END.finditer(chunk)][::-1]


def _mention(
    word: str, named: list[Tracker], scopes: Sequence[Scope], is_dotted: bool, is_first: bool
) -> Mention | None:
    # Hundreds of packages that a project never chose have names such as `open`, `path` and `once`.
    chosen = [each for each in named if not each.mount.member or each.mount.member.eager]
    is_sure = is_dotted or (is_first and bool(chosen)) or not is_word(word)
    if not (chosen or is_sure):
        return None
    named = chosen or named
    members = [member for scope in scopes for member in scope.tracker.members.values()]
    trackers = [each for one in named for each in (with_nested(one, members) if one.mount.member else [one])]
    return Mention(word, list(dict.fromkeys([*named, *trackers])), is_sure)

"""Step 1: what a query is about, and so where to look. This alone decides which source or package is favoured."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from docmux.mounts.packages import Packages
from docmux.mounts.scopes import Scope, with_nested
from docmux.mounts.tracker import Tracker
from docmux.packages.package import Package
from docmux.ranking.query import Request, check_query, is_name
from docmux.search.mentions import Mention, named_in
from docmux.search.names import NAME, Names, is_dotted, is_settled, without_receivers
from docmux.search.pasted import without_trace
from docmux.symbols.lookup import Found

OWN = 1.0
NAMED, PERHAPS_NAMED = 1.3, 1.1
"""For a source or package that the query names."""
DEPENDENCY = 0.87
"""For each step from a named package to what it depends on."""
UNNAMED = 0.75
ASIDE = 0.55
"""For the other packages once one is surely named, and for a language's own library unless that is."""
FARTHER = 0.9
"""For another project's version of a package."""
MAX_DEPTH = 2
MAX_DEPENDENCIES = 40
MAX_NAMES = 8
FEW_WORDS = 4
KEY_WORDS = 10
"""A longer query is taken for a question in whole sentences."""

_IN_SENTENCE = re.compile(r"(?<![\w'\"/.?&-])(?!e\.g|i\.e)([A-Za-z_]\w*+(?>(?:(?:\.|::)\w++)*))(?!/)([(=])?")


@dataclass
class Question:
    request: Request
    wordings: list[str]
    """The query, then its other wordings."""
    asked: Sequence[Scope]
    packages: Packages
    mentions: list[Mention]
    named: list[Tracker]
    """The sources and members that the call singles out."""
    favoured: dict[Tracker, float]
    """Those, and the packages that they depend on, each with its weight. They are indexed if they are not yet."""
    symbols: dict[str, list[Found]] = field(default_factory=dict)
    """What each dotted name in a wording leads to, or how far it gets."""

    @property
    def query(self) -> str:
        return self.wordings[0]

    @cached_property
    def words(self) -> set[str]:
        """Those of every wording, in lower case."""
        return {word for each in self.wordings for word in re.findall(r"\w+", each.lower())}

    @cached_property
    def identifiers(self) -> set[str]:
        """The words of the query that are written as code is."""
        words = re.findall(r"[\w$]+", self.query)
        return {
            each for each in words if is_name(each) or (each.istitle() and not self.query.startswith(each))
        }

    @property
    def scopes(self) -> list[Scope]:
        """All that is searched: the sources, and those of their members that are indexed or being so."""
        wholes = [Scope(each) for scope in self.asked if not scope.prefix for each in scope.tracker.family()]
        return list(dict.fromkeys([*wholes, *self.asked, *map(Scope, self.favoured_members)]))

    @property
    def favoured_members(self) -> list[Tracker]:
        parts = {scope.tracker for scope in self.asked if scope.prefix}
        return [each for each in self.favoured if each.mount.member and each not in parts]

    @cached_property
    def names_a_package(self) -> bool:
        asked = [scope.tracker for scope in self.asked]
        sure = [each for mention in self.mentions if mention.sure for each in mention.trackers]
        return any(each.mount.package for each in [*asked, *sure])

    @cached_property
    def among(self) -> list[Package]:
        """The packages that it may be about, the likeliest first."""
        asked = {scope.tracker for scope in self.asked}
        members = [
            each
            for each in self.packages.members
            if each in self.favoured or (each.parent in asked and each.mount.is_served)
        ]
        members.sort(
            key=lambda each: (-self.weight(each), not (each.mount.member and each.mount.member.eager))
        )
        served = set(self.packages.packages)
        return [package for each in members if (package := each.mount.package) and package in served]

    @property
    def likely(self) -> list[Package]:
        """Those of `among` that it names or that these depend on; with none surely named, all."""
        return [
            each
            for each in self.among
            if not self.names_a_package or self.packages.tracker(each) in self.favoured
        ]

    @cached_property
    def subjects(self) -> list[str]:
        """The query's words and names, less those of packages."""
        words = {each.word for each in self.mentions}
        return [each for each in NAME.findall(self.query) if each not in words]

    @property
    def lookup(self) -> list[Found]:
        """If the query is one name and nothing else but that of its package: what it leads to."""
        return self.symbols.get(self.subjects[0], []) if len(self.subjects) == 1 else []

    @property
    def missing_member(self) -> str:
        """If the query is one name that leads only part of the way: the step that is not there."""
        return next((each.rest[0] for each in self.lookup if each.rest), "")

    @property
    def is_only_a_package(self) -> bool:
        return self.names_a_package and bool(self.mentions) and not (self.subjects or self.request.also)

    @property
    def is_answered(self) -> bool:
        """Whether it is a name that has been followed so far that the index could add nothing."""
        return is_settled(self.lookup) and len(self.wordings) == 1

    def weight(self, tracker: Tracker) -> float:
        member, package = tracker.mount.member, tracker.mount.package
        is_aside = self.names_a_package or (package and package.is_standard)
        weight = self.favoured.get(tracker) or (OWN if not member else ASIDE if is_aside else UNNAMED)
        return weight * FARTHER if package and member and f"{package.name}@" in member.name else weight

    def needs_index(self, tracker: Tracker) -> bool:
        """A language's own library is too large to wait for, if a name has led into it already."""
        package = tracker.mount.package
        found = [
            each
            for name, meanings in self.symbols.items()
            if name in self.query or len(self.query.split()) <= FEW_WORDS
            for each in meanings[:1]
            if each.symbol.kind != "module"
        ]
        is_found = any(self.packages.owner(each.symbol).is_standard for each in found)
        return not (package and package.is_standard and is_found)

    def favour(self, tracker: Tracker, weight: float) -> None:
        """Add a package, with its types and guides."""
        if not tracker.mount.is_served:
            return
        vars(self).pop("among", None)
        members = tracker.parent.members.values() if tracker.parent else [tracker]
        for each in with_nested(tracker, members):
            self.favoured[each] = max(weight, self.favoured.get(each, 0))


def resolve(request: Request, asked: Sequence[Scope], packages: Packages) -> Question:
    query, traced = without_trace(without_receivers(request.query))
    wordings = list(dict.fromkeys(map(check_query, [query, *filter(str.strip, request.also)])))
    mentions = named_in([*wordings, *traced[:1]], asked)
    if packages.members and len(wordings) == 1 and len(query.split()) > KEY_WORDS:
        wordings += _code_in(query, {each.word for each in mentions})
    weights = {scope.tracker: NAMED for scope in asked if scope.tracker.mount.member}
    for mention in sorted(mentions, key=lambda each: each.sure):
        weights |= dict.fromkeys(mention.trackers, NAMED if mention.sure else PERHAPS_NAMED)
    question = Question(request, wordings, asked, packages, mentions, list(weights), weights)
    if not any(scope.prefix for scope in asked):
        _favour_dependencies(question)
    return question


def resolve_names(question: Question, names: Names) -> None:
    """Look up the dotted names that have not led to a symbol yet."""
    dotted = (each for wording in question.wordings for each in NAME.findall(wording) if is_dotted(each))
    for name in list(dict.fromkeys(each for each in dotted if not each[0].isdigit()))[:MAX_NAMES]:
        if all(each.rest for each in question.symbols.get(name, [])):
            with_globals = not question.names_a_package or any(
                each.is_standard for each in question.among[:1]
            )
            question.symbols[name] = names.find(name, with_globals and names.has_index)
        for found in question.symbols[name][:1]:
            if found.symbol.kind != "module":
                question.favour(
                    question.packages.tracker(question.packages.owner(found.symbol)), PERHAPS_NAMED
                )


def resolve_bare_name(question: Question, names: Names) -> None:
    """A query such as `SystemExit` or `ConfigDict`, which the language or a package that is not indexed may define."""
    if question.query in question.identifiers and not question.mentions:
        found = [each for each in names.find(question.query) if not each.rest]
        if any(not question.packages.owner(each.symbol).is_standard for each in found):
            return  # The index ranks those.
        question.symbols[question.query] = found or names.exported(question.query)


def _code_in(query: str, ignored: Collection[str]) -> list[str]:
    """A long question's names, and its keywords, as wordings: among so many words they would count for little."""
    found = [each for each in _IN_SENTENCE.finditer(query) if each[1] not in ignored]
    names = [each[1] for each in found if each[2] == "(" or (not each[2] and is_name(each[1]))]
    keywords = [each[1] for each in found if each[2] == "="]
    return [" ".join(dict.fromkeys(each)) for each in (names, keywords) if each]


def _favour_dependencies(question: Question) -> None:
    """The asker does not know that botocore, and not boto3, has the option."""
    packages, level = question.packages, list(question.named)
    for _ in range(MAX_DEPTH):
        below = []
        for tracker in level:
            for required in packages.required(tracker.mount.package) if tracker.mount.package else ():
                for each in map(packages.tracker, packages.with_types(required)):
                    is_new = each not in question.favoured and required.is_served and not required.is_standard
                    if is_new and len(question.favoured) < len(question.named) + MAX_DEPENDENCIES:
                        question.favoured[each] = question.favoured[tracker] * DEPENDENCY
                        below.append(each)
        level = below

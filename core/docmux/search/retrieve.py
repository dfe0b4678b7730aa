"""Step 2: ask the index for what has the query's words, and for the messages that it quotes."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import tantivy

from docmux.index.analysis import stem
from docmux.index.definitions import END, WHOLE, terms_for
from docmux.index.records import Passage, Role
from docmux.index.snapshot import Snapshot
from docmux.index.view import View, all_of, any_of
from docmux.mounts.tracker import Tracker
from docmux.packages.package import Package
from docmux.ranking.dictionary import is_everyday
from docmux.ranking.matcher import Matcher
from docmux.ranking.misses import Judge
from docmux.ranking.query import QUOTED, SHORT_QUERY, Query, words_of
from docmux.ranking.ranking import Candidate, Rank, Ranker, candidates
from docmux.ranking.reading import Reading, read
from docmux.ranking.results import Hit
from docmux.ranking.scoring import Scorer
from docmux.ranking.vocabulary import Vocabulary
from docmux.search.names import is_dotted
from docmux.search.pasted import MIN_WORDS, likeness, looks_pasted, names_an_error, phrases_of
from docmux.search.resolve import KEY_WORDS, Question
from docmux.sources.uris import Uri
from docmux.symbols.naming import steps_in

MESSAGES = 12
DEFINITIONS = 12
MAX_GREPPED = 6
FIRST_SECTIONS = 4
LOGO_SIZE = 40
EVERYDAY_WEIGHT = 0.5
ASKING_WEIGHT = 0.15
_ASKING = frozenset(
    "argument built called constructor e exactly function g helper instead lets method option parameter pass "  # noqa: SIM905
    "setting something version way whether".split()
)

Hybrid = Callable[[Sequence[Reading], View, Rank], list[Candidate]]
"""Retrieves by meaning as well."""


class Retrieval:
    """One question, put to one view of the index."""

    def __init__(
        self, question: Question, view: View, trackers: dict[Snapshot, Tracker], hybrid: Hybrid | None
    ) -> None:
        self.view, self.hybrid = view, hybrid
        self._question, self._trackers = question, trackers
        named = {word for each in question.mentions for word in (each.word, *words_of(each.word))}
        self._ignored = {word.lower() for word in named}
        self.vocabulary = Vocabulary(view)
        self.readings = [read(text, self.vocabulary, named) for text in question.wordings]
        if view.has_code and len(question.query.split()) > KEY_WORDS:
            _quieten(self.readings[0].query, question.identifiers)
        self._scorer = Scorer(view)
        self.ranker = Ranker(view, self._scorer, [each.query for each in self.readings])
        self.judges = [Judge(each, self._scorer, self._ignored) for each in self.readings]
        self._matchers: dict[str, Matcher] = {}

    def sections(self, size: int, everywhere: bool = True) -> list[Candidate]:
        """Those of the best `size` documents, and of the best of each kind that the others might crowd out."""
        question, trackers = self._question, self._trackers
        shortlist = self.ranker.shortlist(size) if everywhere else set()
        favoured = [each for each, tracker in trackers.items() if tracker in question.favoured]
        own = [each for each in trackers if not each.scan.member]
        for group in (favoured, own):
            packs = [pack.number for each in group for pack in each.packs]
            if packs and (len(group) < len(trackers) or not everywhere):
                shortlist |= self.ranker.shortlist(size // 2 if everywhere or group is own else size, packs)

        def by_words(also: Collection[int]) -> list[Candidate]:
            return self.ranker.score(shortlist.union(also))

        return self.hybrid(self.readings, self.view, by_words) if self.hybrid else by_words(())

    @cached_property
    def messages(self) -> list[Candidate]:
        """The messages in code that the query quotes, whatever values it has filled in."""
        if not self.view.has_code:
            return []
        text, table = self._question.query, self.view.sections
        stems = [stem(word, "en") for word in words_of(text)]
        size = MIN_WORDS - (names_an_error(text) and len(stems) <= KEY_WORDS)
        runs = {tuple(stems[start : start + size]) for start in range(len(stems) - size + 1)}
        phrases = [
            table.phrase("text", run) for run in runs if all(table.count("text", each) for each in run)
        ]
        if not phrases:
            return []
        found = candidates(
            table, table.top(all_of(table.one_of("role", [Role.MESSAGE]), any_of(phrases)), MESSAGES)
        )
        alike = [(likeness(text, self.view.passage(each.address)[0].text), each) for each in found]
        most = max((each.words for each, _ in alike if each.is_sure), default=0)
        return [candidate for each, candidate in alike if each.is_sure and each.words == most]

    @cached_property
    def unknown_steps(self) -> list[str]:
        """If the query is one dotted name: its steps that the index lacks. The whole is seldom written anywhere."""
        query = self._question.query
        steps = steps_in(query) if is_dotted(query) and query in self.readings[0].absent_names else []
        return [each for each in steps if each.isalnum() and not self.vocabulary.has_word(each)]

    @cached_property
    def absent_phrases(self) -> list[str]:
        """The quoted parts that the index lacks. The reading drops those, unless one is the whole query."""
        whole = QUOTED.fullmatch(self._question.query)
        return [whole[1]] if whole and not self.count_documents() else self.readings[0].absent_phrases

    def lacking(self) -> list[str]:
        """The identifiers and phrases that the index does not have, and that are worth looking for in the files."""
        query, first = self._question.query, self.readings[0]
        texts = [name for each in self.readings for name in each.absent_names if not is_dotted(name)]
        texts += self.unknown_steps
        texts += first.absent_words if len(query.split()) <= SHORT_QUERY else []
        if (self.absent_phrases or looks_pasted(query)) and not self.messages:
            texts += [*self.absent_phrases, *phrases_of(query)]
        return list(dict.fromkeys(texts))[:MAX_GREPPED]

    def definitions(self, steps: str, packages: Sequence[Package]) -> list[tuple[Package, str]]:
        """The full names that end with `steps`, by the order of `packages` and then the shortest first."""
        table = self.view.sections
        order = {package: number for number, package in enumerate(packages)}
        packs = [
            pack.number
            for each, one in self._trackers.items()
            if one.mount.package in order
            for pack in each.packs
        ]
        terms = any_of(table.term("defines", terms_for(mark, steps)[0]) for mark in (WHOLE, END))
        is_symbol = table.one_of("role", [Role.SYMBOL, Role.PARAMETER])
        query = all_of(tantivy.Query.const_score_query(terms, 1), is_symbol, table.one_of("pack", packs))
        found = []
        for each in candidates(table, table.top(query, 25 * DEFINITIONS)) if packs else ():
            passage, traits = self.view.passage(each.address)
            name = next(name for name in [*passage.headings, *traits.aliases] if name.endswith(steps))
            if package := self.tracker_of(each).mount.package:
                found.append(
                    (each.role, order[package], name.count(".") + name.count("/"), len(name), name, package)
                )
        return [
            (package, name) for *_, name, package in sorted(found, key=lambda each: each[:5])[:DEFINITIONS]
        ]

    def names_starting(self, start: str) -> list[str]:
        """The last steps of names."""
        mark = terms_for(END, "")[0]
        starts = {start, start.capitalize(), start.lower()}
        terms = (
            term
            for each in starts
            for term, _ in self.view.sections.searcher.terms_with_prefix("defines", mark + each)
        )
        return [term.removeprefix(mark) for term in terms if "." not in term[len(mark) :]]

    def start_of_readme(self, package: Tracker) -> list[Candidate]:
        """The first section that is more than a logo and badges, if it has a README."""
        start, table = f"{package.mount.prefix}readme".lower(), self.view.sections
        snapshots = [each for each, tracker in self._trackers.items() if tracker is package]
        ids = [id for each in snapshots for id, path in each.documents() if path.lower().startswith(start)]
        rows = candidates(table, table.top(table.one_of("id", ids[:1])))
        rows.sort(key=lambda each: each.row)
        passages = ((each, *self.view.passage(each.address)) for each in rows[:FIRST_SECTIONS])
        worded = [
            each for each, passage, traits in passages if len(passage.text) * (1 - traits.linked) > LOGO_SIZE
        ]
        return (worded or rows)[:1]

    def count_documents(self) -> int:
        """How many match at all."""
        return len(self.ranker.matching())

    def tracker_of(self, candidate: Candidate) -> Tracker:
        return self._trackers[self.view.snapshot_of(candidate.document)]

    def hit(self, candidate: Candidate) -> Hit:
        scan, path = self.view.snapshot_of(candidate.document).scan, self.view.path_of(candidate.document)
        passage, traits = self.view.passage(candidate.address)
        uri = Uri(scan.source, scan.addresses.of_path[path], passage.fragment)
        matcher = self.matcher(scan.language)
        return Hit(
            uri, path, candidate.score, passage, matcher, traits.whole, traits.code > 0, candidate.defines
        )

    def hit_in(self, tracker: Tracker, path: str, passage: Passage) -> Hit:
        """A hit on a package's code that the index did not give."""
        path = tracker.mount.prefix + path
        return Hit(Uri(tracker.mount.name, path, passage.fragment), path, 0, passage, self.matcher())

    def share(self, hit: Hit) -> float:
        """How much it has of the wording that it has most of."""
        return max(judge.share(hit) for judge in self.judges)

    def matcher(self, language: str = "en") -> Matcher:
        if language not in self._matchers:
            words: dict[str, float] = {}
            for query in (reading.query for reading in self.readings):
                variants = {
                    word: weight for phrase, (weight, _) in query.variants.items() for word in phrase.words
                }
                for word, weight in (variants | query.words).items():
                    words[word] = max(weight * self._scorer.rarity(word), words.get(word, 0))
            names = [name for reading in self.readings for name in reading.query.names]
            self._matchers[language] = Matcher(
                words, dict.fromkeys(names, max(words.values(), default=1)), language
            )
        return self._matchers[language]


def _quieten(query: Query, identifiers: Collection[str]) -> None:
    """The words that any question is asked in are rare in an API, and would pass for its subject."""
    kept = {each.lower() for each in identifiers}
    for word in query.words.keys() - kept:
        query.words[word] *= ASKING_WEIGHT if word in _ASKING else EVERYDAY_WEIGHT if is_everyday(word) else 1

"""A search from end to end: read the query, rank sections, pick hits, and judge them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import islice

from docmux.index.view import View
from docmux.ranking.matcher import Matcher
from docmux.ranking.misses import HITS_JUDGED, POOR, WEAK, Judge, absences, shortfall
from docmux.ranking.picking import in_order, pick
from docmux.ranking.query import Request, Subject, check_query, words_of
from docmux.ranking.ranking import Candidate, Ranker
from docmux.ranking.reading import Reading, read
from docmux.ranking.results import Hit, Results
from docmux.ranking.scoring import Scorer
from docmux.ranking.vocabulary import Vocabulary
from docmux.sources.uris import Uri

SPARE_DOCUMENTS = 20
WIDER = 10
"""How many times as many documents to look at, once copies have crowded the first ones."""
NAMED_BOOST = {True: 1.3, False: 1.1}
"""For a source or package that the query names: surely, or perhaps."""
MEMBER_DAMPING = 0.75
"""For the packages that it does not name, beside the project's own documents."""

Rank = Callable[[Collection[int]], list[Candidate]]
"""Scores by keywords: the shortlisted documents, and those that it is given too."""
Hybrid = Callable[[Sequence[Reading], View, Rank], list[Candidate]]
"""Retrieves by meaning as well."""


def search(request: Request, view: View, hybrid: Hybrid | None = None) -> Results:
    return _Search(request, view, hybrid).results()


class _Search:
    def __init__(self, request: Request, view: View, hybrid: Hybrid | None) -> None:
        self._request, self._view, self._hybrid = request, view, hybrid
        wordings = dict.fromkeys(map(check_query, [request.query, *filter(str.strip, request.also)]))
        named = {word for each in request.subjects for word in (each.word, *words_of(each.word))}
        vocabulary = Vocabulary(view)
        self._readings = [read(text, vocabulary, named) for text in wordings]
        self._scorer = Scorer(view)
        self._ranker = Ranker(view, self._scorer, [each.query for each in self._readings])
        self._matchers = {code: self._matcher(code) for code in vocabulary.languages}
        self._judges = [
            Judge(each, self._scorer, {word.lower() for word in named}) for each in self._readings
        ]

    def results(self) -> Results:
        request, first = self._request, self._readings[0]
        size = request.limit + SPARE_DOCUMENTS
        ranked = self._rank(size)
        picked, copies = pick(ranked, self._view, request.limit, request.per_document)
        if copies > SPARE_DOCUMENTS // 2:
            ranked = self._rank(WIDER * size)
            picked, _ = pick(ranked, self._view, request.limit, request.per_document)
        hits = list(map(self._hit, picked))
        misses = list(absences(self._readings)) if request.whole else []
        sure = [each for each in request.subjects if each.sure]
        if sure:
            hits, steered = self._steer(sure, ranked, hits)
            misses += steered
        said = {
            word.lower() for each in (*first.absent_names, *first.absent_words) for word in words_of(each)
        }
        if not (first.query.everything or self._hybrid):
            misses += shortfall(self._judges, hits, said)
        weak = not hits or bool(misses) or self._judges[0].share(hits[0]) < WEAK
        return Results(
            hits, first.corrections, lambda: len(self._ranker.matching()), misses=misses, weak=weak
        )

    def _rank(self, size: int) -> list[Candidate]:
        view, subjects = self._view, self._request.subjects
        shortlist = self._ranker.shortlist(size)
        named = {
            each: subject for subject in subjects for each in view.snapshots if each.scan.key in subject.keys
        }
        if packs := [pack.number for each in named for pack in each.packs]:
            shortlist |= self._ranker.shortlist(size // 2, packs)
        own = [each for each in view.snapshots if each.packs and not each.scan.member]
        factors = {}
        if own and any(each.scan.member for each in view.snapshots):
            shortlist |= self._ranker.shortlist(
                size // 2, [pack.number for each in own for pack in each.packs]
            )
            factors = {each: MEMBER_DAMPING for each in view.snapshots if each.scan.member}
        factors |= {each: NAMED_BOOST[subject.sure] for each, subject in named.items()}

        def by_words(also: Collection[int]) -> list[Candidate]:
            return self._ranker.score(shortlist.union(also))

        candidates = self._hybrid(self._readings, view, by_words) if self._hybrid else by_words(())
        for each in candidates if factors else ():
            each.score *= factors.get(view.snapshot_of(each.document), 1)
        return in_order(candidates, view)

    def _steer(
        self, subjects: list[Subject], ranked: list[Candidate], hits: list[Hit]
    ) -> tuple[list[Hit], list[str]]:
        """The query names a source: put its best hit first, or say that it has none."""
        own = list(
            map(self._hit, islice((each for each in ranked if self._is_of(each, subjects)), HITS_JUDGED))
        )
        share = max(map(self._share, own), default=0)
        if share < POOR:
            rest = [each for each in ranked if not self._is_of(each, subjects)]
            others = list(
                map(self._hit, pick(rest, self._view, self._request.limit, self._request.per_document)[0])
            )
            if not share or (others and self._share(others[0]) >= WEAK):
                lines = [f"{each.label!r} has nothing on this." for each in subjects if each.whole]
                return others, [*lines, "The hits are from other sources."] if lines and others else lines
        first = hits[0]
        # A page on using that very thing, such as the project's own, may well be the better answer.
        mentioned = first.matcher.found_in(first.passage.gist)
        if self._share(first) >= self._share(own[0]) and any(
            each.word.lower() in mentioned for each in subjects
        ):
            return hits, []
        later = [hit for hit in hits if hit.uri != own[0].uri]
        return [replace(own[0], score=first.score), *later][: self._request.limit], []

    def _share(self, hit: Hit) -> float:
        return max(judge.share(hit) for judge in self._judges)

    def _is_of(self, candidate: Candidate, subjects: Sequence[Subject]) -> bool:
        key = self._view.snapshot_of(candidate.document).scan.key
        return any(key in each.keys for each in subjects)

    def _matcher(self, language: str) -> Matcher:
        words: dict[str, float] = {}
        for query in (reading.query for reading in self._readings):
            variants = {
                word: weight for phrase, (weight, _) in query.variants.items() for word in phrase.words
            }
            for word, weight in (variants | query.words).items():
                words[word] = max(weight * self._scorer.rarity(word), words.get(word, 0))
        names = [name for reading in self._readings for name in reading.query.names]
        return Matcher(words, dict.fromkeys(names, max(words.values(), default=1)), language)

    def _hit(self, candidate: Candidate) -> Hit:
        scan, path = self._view.snapshot_of(candidate.document).scan, self._view.path_of(candidate.document)
        passage, traits = self._view.passage(candidate.address)
        uri = Uri(scan.source, scan.addresses.of_path[path], passage.fragment)
        return Hit(
            uri,
            path,
            candidate.score,
            passage,
            self._matchers[scan.language],
            traits.whole,
            traits.code > 0,
            candidate.defines,
        )

"""What a query that names a source is owed: that source's best hit first, or a line that it has none."""

from dataclasses import replace
from itertools import islice

from docmux.ranking.misses import HITS_JUDGED, POOR, WEAK
from docmux.search.leads import Lead, best_first, lead_of
from docmux.search.resolve import Question
from docmux.search.retrieve import Retrieval
from docmux.search.score import Scores, best_sections


def named_first(question: Question, retrieval: Retrieval, scores: Scores) -> tuple[list[Lead], list[str]]:
    """The leads in their new order, and any lines to put before them."""
    leads, named = scores.leads, question.favoured
    mentions = [each for each in question.mentions if each.sure and each.word in question.query]
    if not mentions or (leads and (leads[0].is_sure or (leads[0].is_code and leads[0].tracker in named))):
        return leads, []

    code = [each for each in leads if each.is_code]
    sections = (each for each in scores.sections if retrieval.tracker_of(each) in named)
    prose = [lead_of(retrieval, each) for each in islice(sections, HITS_JUDGED)]
    own = best_first(prose, [each for each in code if each.tracker in named])
    share = max((retrieval.share(each.hit) for each in own[:HITS_JUDGED]), default=0)
    if share < POOR:
        rest = [each for each in scores.sections if retrieval.tracker_of(each) not in named]
        prose, _ = best_sections(question, retrieval, rest)
        others = best_first(prose, [each for each in code if each.tracker not in named])
        if not share or (others and retrieval.share(others[0].hit) >= WEAK):
            searched = [each for each in mentions if all(one.is_searchable for one in each.trackers)]
            lines = [f"{each.label!r} has nothing on this." for each in searched]
            return others, [*lines, "The hits are from other sources."] if lines and others else lines

    # A page on using that very thing, such as the project's own, may well be the better answer.
    first = leads[0]
    mentioned = first.hit.matcher.found_in(first.hit.passage.gist)
    is_about_it = any(each.word.lower() in mentioned for each in mentions)
    if is_about_it and retrieval.share(first.hit) >= retrieval.share(own[0].hit):
        return leads, []
    later = [each for each in leads if each.hit.uri != own[0].hit.uri]
    return [replace(own[0], score=first.score), *later], []

import pytest
from spellchecker import SpellChecker

from docmux.index.analysis import STEMMERS
from docmux.ranking.dictionary import frequency


@pytest.mark.parametrize("language", sorted(STEMMERS.keys() & SpellChecker.languages()))
def test_counts_are_those_that_the_library_loads(language):
    counts = SpellChecker(language=language).word_frequency.dictionary
    words = sorted(counts)
    sample = [*words[::500], words[-1]]
    sample += [*(word + "q" for word in sample), *(word[:-1] for word in sample), "\U0010ffff", '"', "a\nb"]
    assert [frequency(word, language) for word in sample] == [counts.get(word, 0) for word in sample]


@pytest.mark.parametrize("language", ["ja", "", "../resources/de"])
def test_a_language_with_no_list_takes_the_english_one(language):
    assert frequency("house", language) == frequency("house") > 0
    assert frequency("ableugnete", language) == 0

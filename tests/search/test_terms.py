from hypothesis import given
from hypothesis import strategies as st

from docmux.index.analysis import prepare, stemmer
from docmux.index.terms import Analyser

WORDS = st.sampled_from(["Running", "maxIdle", "HTTPServer", "v1", "élèves", "借用", "किताब", "x" * 200])
BETWEEN = st.sampled_from([" ", "\n", "\x1f", ". ", ", ", ") ", ' "', "::", "/", "-", "_", " ? "]) | st.text(
    max_size=2
)
TEXTS = st.lists(st.tuples(WORDS, BETWEEN).map("".join), max_size=8).map("".join)


def test_the_terms_of_a_text():
    analyser = Analyser("en")
    stems, names = analyser.terms("Running `pool.maxIdle`, (--dry-run) => pools.")
    assert stems.split() == ["run", "pool", "maxidl", "dri", "run", "pool", "max", "idl"]
    assert names.split() == ["pool.maxidle", "--dry-run", "dry-run", "=>"]
    assert set(analyser.new_words().split()) == {
        "running",
        "pool",
        "maxidle",
        "max",
        "idle",
        "dry",
        "run",
        "pools",
    }
    analyser.terms("pools run deep")
    assert analyser.new_words() == "deep"


@given(TEXTS, TEXTS, st.sampled_from(["en", "fr"]))
def test_a_text_has_the_stems_that_a_query_would_whatever_came_before_it(earlier, text, language):
    used = Analyser(language)
    used.terms(earlier)
    terms = used.terms(text)
    assert terms == Analyser(language).terms(text)
    plain = stemmer(language).analyze(prepare(text))
    assert terms.stems.split()[: len(plain)] == plain

from hypothesis import given
from hypothesis import strategies as st

from docmux.index.coverage import Coverage
from docmux.index.packs import Notes, Pack

PATHS = st.sampled_from("abcde")
STAMPS = st.dictionaries(PATHS, st.sampled_from("12"))
NEEDS = Notes({"included": "1"}, [], [], False)


def pack(number, stamps, needing=(), size=1):
    notes = {path: NEEDS for path in needing if path in stamps}
    return Pack(number, number, list(stamps), list(stamps.values()), notes, size, (len(stamps),) * 2)


@given(
    st.lists(st.tuples(STAMPS, st.sets(PATHS, max_size=1)), min_size=4, max_size=4),
    st.lists(
        st.tuples(st.sets(st.integers(0, 3)), STAMPS, st.booleans(), st.sets(PATHS, max_size=1)), min_size=2
    ),
)
def test_a_revised_cover_is_the_one_that_a_fresh_start_would_choose(contents, states):
    packs = [pack(number, *each) for number, each in enumerate(contents)]
    cover = Coverage()
    for present, stamps, is_fresh, failed in states:
        state = [packs[number] for number in present], stamps, lambda _, answer=is_fresh: answer, failed
        cover = cover.revised(*state)
        assert cover == Coverage().revised(*state)
        served = [path for each in cover.used for path in each.paths if path not in cover.stale[each]]
        assert sorted(served + cover.absent) == sorted(stamps)


def test_a_run_of_edits_does_not_rewrite_what_was_merged_before():
    merged = pack(0, {"merged": "1"}, size=500_000)
    edits = [pack(number, {f"edit{number}": "1"}, size=5_000) for number in range(1, 9)]
    stamps = {path: "1" for each in [merged, *edits] for path in each.paths}
    cover = Coverage().revised([merged, *edits], stamps, bool, ())
    assert set(cover.untidy(False, bool)) == set(edits)

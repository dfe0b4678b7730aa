from hypothesis import given
from hypothesis import strategies as st

from docmux import page, page_items


@given(
    st.text("a\n🦀é ", max_size=300),
    st.integers(1, 60),
    st.none() | st.integers(1, 80),
    st.sets(st.integers(0, 300)),
)
def test_pages_join_to_the_exact_text(text, budget, length, breaks):
    joined, offset = "", 0
    while offset is not None:
        rendered = {}

        def render(part, more, rendered=rendered):
            rendered[part] = more
            return part

        part = page(text, offset, render, length=length, budget=budget, breaks=sorted(breaks))
        assert len(part) <= (length or len(text)) and (len(part.encode()) <= budget or len(part) == 1)
        joined, offset = joined + part, rendered[part]
    assert joined == text


def test_a_page_of_items_holds_whole_ones():
    assert (
        page_items(["aa", "bb", "cc"], 0, lambda items, more: f"{''.join(items)}>{more}", budget=7)
        == "aabb>2"
    )

import re

from support import REPOSITORY

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_repeated_possessively():
    """Before Python 3.11.5, as on Debian 12, `(?:x)*+` may keep a part of a failed `x`. Write `(?>(?:x)*)`."""
    files = [*REPOSITORY.glob("core/**/*.py"), *REPOSITORY.glob("plugins/**/*.py")]
    assert files and [each for each in files if POSSESSIVE_GROUP.search(each.read_text("utf-8"))] == []

"""What a name that is gone was in the version that the project had before."""

import re
from collections.abc import Iterator
from functools import lru_cache

from docmux.packages.package import Package
from docmux.packages.tables import Tables
from docmux.paging import clip
from docmux.search.resolve import Question
from docmux.symbols.lookup import Found, child_of, descend, find, follow

NOTICE_BYTES = 400
MAX_WORDS = 6


def formerly(packages: Tables, owner: Found, key: str) -> str:
    """A sentence on a member that the installed version lacks, if its package has been upgraded."""
    package = _upgraded(packages, owner)
    if package and not _tables_before(package):
        return f"This project had {package.name} {package.before} before; `docmux changes` says what changed."
    return _had(package, owner, key) if package else ""


def gone_words(question: Question) -> Iterator[str]:
    """For `httpx Client proxies`: the words of a short query that were members of something else in it."""
    packages, plain = question.packages, re.findall(r"(?<![\w.:])\w+(?![\w.:])", question.query)
    upgraded = [each for each in question.likely[:1] if each.before and question.names_a_package]
    tables = [
        table for each in upgraded for part in packages.with_types(each) if (table := packages.of(part))
    ]
    tops = [found for each in tables for name in list(each.code.modules)[:1] if (found := follow(each, name))]
    words = list(dict.fromkeys(plain))[:MAX_WORDS]
    named = [found for meanings in question.symbols.values() for found in meanings[:1]]
    owners = [
        each for each in (*named, *(descend(top, [word]) for top in tops for word in words)) if not each.rest
    ]
    # A plain word, such as `get`, may only happen to be an old name of the top level.
    pairs = [(owner, word) for owner in owners for word in words]
    pairs += [(top, word) for top in tops for word in words if word in question.identifiers]
    for owner, word in {(owner.name, word): (owner, word) for owner, word in pairs}.values():
        package = _upgraded(packages, owner)
        if package and not child_of(owner.symbol, word) and (had := _had(package, owner, word)):
            yield had


def _upgraded(packages: Tables, found: Found) -> Package | None:
    return next((each for each in packages.providing(found.name) if each.before), None)


def _had(package: Package, owner: Found, key: str) -> str:
    name, tables = f"{owner.name}{owner.symbol.table.language.separator}{key}", _tables_before(package)
    for table in filter(None, map(tables.of, tables.with_types(tables.packages[0])) if tables else ()):
        if symbol := find(table, name):
            notice = clip(" ".join(symbol.api.markdown(symbol.deprecated).split()), NOTICE_BYTES)
            had = f"{package.name} {package.before}, which this project had before, had `{name}`"
            return f"{had} and said: {notice}" if notice else f"{had}."
    return ""


@lru_cache(2)
def _tables_before(package: Package) -> Tables | None:
    """The old version first, then its dependencies as they were. The lock of the installed packages guards them."""
    history = package.history
    old = history.recall(package.name, package.before, []) if history else None
    if not (history and old):
        return None
    needed = (history.recall(each.name, str(each.wanted), []) for each in old.needs)
    return Tables([old.package, *(each.package for each in needed if each)])

"""Finding a type of a language's own library by its bare name. That library is too large to index for one name."""

import re
import time
from contextlib import suppress
from weakref import WeakKeyDictionary

from docmux.packages.package import OnDisk, Package
from docmux.search.grep import LIMIT_SECONDS, read_until

_DEFINING: WeakKeyDictionary[OnDisk, dict[str, list[str]]] = WeakKeyDictionary()
"""The result of each scan that was finished. A scan reads all of a library's code."""


def modules_that_may_offer(library: Package, name: str) -> list[str]:
    """Guesses, the shortest first. A module is named after folders or files on the way to the definition."""
    modules = [each for each in library.modules if each and not each.startswith("_")]
    if not (modules and (language := library.on_disk.language)):
        return []
    guesses: set[str] = set()
    for path in _defining_files(library, name):
        steps = path.partition(".")[0].split("/")
        guesses.update(each for each in modules if each.rpartition("/")[2] in steps)
        # The first module may pass on what others define, as Rust's `std` does.
        tops = {modules[0], *set(modules).intersection(steps)}
        guesses.update(f"{top}{language.separator}{step}" for top in tops for step in steps)
    return sorted(guesses, key=lambda each: (len(each), each))


def _defining_files(library: Package, name: str) -> list[str]:
    files, word = library.on_disk, name.encode(errors="replace")
    known = _DEFINING.setdefault(files, {})
    if name in known:
        return known[name]
    definition = re.compile(rb"(?:class|struct|type|enum|trait|interface) %s\b" % re.escape(word))
    code, paths = filter(files.is_code, files.listing.stamps), []
    with suppress(TimeoutError):
        for path, data in read_until(time.monotonic() + LIMIT_SECONDS, library, code):
            if word in data and definition.search(data):
                paths.append(path)
        known[name] = paths
    return paths

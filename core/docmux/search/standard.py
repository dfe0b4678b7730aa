"""Finding a type of a language's own library by its bare name. That library is too large to index for one name."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress

from docmux.errors import DocmuxError
from docmux.packages.package import Package
from docmux.search.grep import LIMIT_SECONDS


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


def _defining_files(library: Package, name: str) -> Iterator[str]:
    files, deadline = library.on_disk, time.monotonic() + LIMIT_SECONDS
    word = name.encode(errors="replace")
    definition = re.compile(rb"(?:class|struct|type|enum|trait|interface) %s\b" % re.escape(word))
    for path in filter(files.is_code, files.listing.stamps):
        if time.monotonic() > deadline:
            return
        with suppress(DocmuxError):
            data = library.root.read_bytes(path)
            if word in data and definition.search(data):
                yield path

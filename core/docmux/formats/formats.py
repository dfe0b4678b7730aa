"""The installed formats, and which files of a folder they make documents of."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from operator import methodcaller

from docmux.formats.code import format_of
from docmux.formats.format import Format
from docmux.formats.markdown import MARKDOWN
from docmux.names import counted
from docmux.sources.globs import DEPENDENCY_FOLDERS, Globs
from docmux.sources.root import Root
from docmux.sources.stamps import Listing
from docmux.symbols.language import Language

# Sphinx keeps its output, and copies of its sources, in the first two.
NOT_PROSE = DEPENDENCY_FOLDERS | {"_build", "_sources", "__pycache__", ".ipynb_checkpoints"}


class Formats:
    """The installed formats. A source lists its files with `walk` or `prose`, and loads each as a `File`."""

    def __init__(self, offered: Sequence[Format] = (), languages: Sequence[Language] = ()) -> None:
        self.languages = {each.name: each for each in languages}
        self._code_suffixes = tuple(suffix for each in languages for suffix in each.suffixes)
        self._all = [*offered, *map(format_of, languages), MARKDOWN]
        self._by_suffix = {suffix: each for each in reversed(self._all) for suffix in each.suffixes}

    def __iter__(self) -> Iterator[Format]:
        return iter(self._all)

    def of(self, path: str) -> Format | None:
        """The format of a file, by its name."""
        name = path.rpartition("/")[2].lower()
        dot = name.find(".")
        while dot >= 0:
            if found := self._by_suffix.get(name[dot:]):
                return found
            dot = name.find(".", dot + 1)
        return None

    def is_code(self, path: str) -> bool:
        return path.lower().endswith(self._code_suffixes)

    def lack(self, path: str) -> str:
        """Why a file of that name cannot be read, or nothing if it can."""
        format = self.of(path)
        return format.lack() if format else "no installed plugin reads that format"

    def walk(self, root: Root, globs: Globs) -> Listing:
        """The files that `globs` names. Those that cannot be read are counted in its problems."""
        return self._readable(root.walk(globs))

    def prose(
        self, root: Root, places: Iterable[str], exclude: Iterable[str] = (), gitignore: bool = False
    ) -> Listing:
        """The files that are documentation by default. A place is a glob with no extension, as in `docs/**/*`."""
        suffixes = [suffix for suffix, each in self._by_suffix.items() if each.prose]
        patterns = [place + suffix for place in places for suffix in suffixes]
        found = root.walk(Globs(patterns, exclude, NOT_PROSE, gitignore))
        formats = {path: self.of(path) for path in found.stamps}
        picked = {
            each.name: set(each.picks(root, list(formats)))
            for each in self._all
            if each.picks and any(other is each for other in formats.values())
        }
        stamps = {
            path: found.stamps[path]
            for path, each in formats.items()
            if each and (each.name not in picked or path in picked[each.name])
        }
        # Files passed over are reported only if they have a format's main suffix: most `.txt` files are not pages.
        passed = Counter(
            each.name
            for path, each in formats.items()
            if each and path not in stamps and path.endswith(each.suffixes[0])
        )
        notes = [
            f"{counted(count, f'{name} file')} not taken for documentation; `include` can name any"
            for name, count in passed.items()
        ]
        return self._readable(Listing(stamps, [*found.problems, *notes]))

    def _readable(self, listing: Listing) -> Listing:
        # A large tree is nearly always all Markdown, and this is asked at each edit.
        if all(map(methodcaller("endswith", ".md"), listing.stamps)):
            return listing

        # `lack` is slow, and the same for all files with one ending.
        lack = cache(lambda ending: self.lack(f".{ending}"))
        reasons = {path: lack(path.rpartition("/")[2].partition(".")[2]) for path in listing.stamps}
        unread = Counter(filter(None, reasons.values()))
        if not unread:
            return listing
        stamps = {path: stamp for path, stamp in listing.stamps.items() if not reasons[path]}
        counts = [f"{counted(count, 'file')} left unread, as {why}" for why, count in unread.items()]
        return Listing(stamps, [*counts, *listing.problems])

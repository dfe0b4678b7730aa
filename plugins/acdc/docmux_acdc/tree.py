"""A folder, or one file, as a source. Which files a folder has depends on its settings and manifest."""

import os
from functools import partial
from pathlib import Path

from docmux import (
    ALL_MARKDOWN,
    DEPENDENCY_FOLDERS,
    DocmuxError,
    Document,
    File,
    Formats,
    Globs,
    Listing,
    Prompt,
    Root,
    Source,
    SourceType,
    is_markdown,
    read_front_matter,
    site_packages,
)
from docmux_acdc.manifest import PROMPTS, RESOURCES, Manifest, read_manifest
from docmux_acdc.prompts import read_prompts
from docmux_acdc.settings import TreeSettings

STAND_IN_PLACES = ("{README,Readme,readme}.{md,markdown,mdx}", f"docs/{ALL_MARKDOWN}")
DOCS_FOLDERS = ("docs", "doc")
TOP_FILES = ("README", "CHANGELOG", "CHANGES", "HISTORY", "NEWS", "CONTRIBUTING")
USUAL_PLACES = (
    *(spelling for name in TOP_FILES for spelling in (name, name.title(), name.lower())),
    *(f"{folder}/**/*" for folder in DOCS_FOLDERS),
)
NOTES = tuple(f"{'*/' * depth}*.md" for depth in range(4))
NOT_NOTES = DEPENDENCY_FOLDERS | {"venv", "tests", "test", "fixtures", "testdata"}


class Tree(Source):
    """A folder or file of documents. `formats` is None in the stand-in, which serves only Markdown, as written."""

    root: Root

    def __init__(self, formats: Formats | None, settings: TreeSettings) -> None:
        self._file = settings.path.resolve() if formats and settings.path.is_file() else None
        self.root = Root(self._file.parent if self._file else settings.path)
        self.settings = settings
        self.weights = settings.weights
        self.cross_ref = settings.cross_ref
        self.prompts: list[Prompt] = []
        self.folder = ""
        """Where the documents' paths start."""
        self.manifest: Manifest | None = None
        self._formats = formats
        self._libraries = site_packages(self.root.path) if formats else []
        self._faults: dict[tuple[str, str], str] = {}
        """For the path and stamp of each file in `RESOURCES`, why it is skipped, if it is."""
        if not self._file:
            self._read_manifest()

    def scan(self) -> Listing:
        if self._file and self._formats:
            return self._one_file(self._formats, self._file.name)
        self._read_manifest()
        index = self.manifest.index if self.manifest else None
        include, exclude = self.settings.include, self.settings.exclude
        folder = ""
        if include:
            listing = self._selected(include, exclude, self._formats)
        elif index:
            listing = self._selected(index.include, exclude or index.exclude, None)
        elif self.manifest:
            folder, listing = RESOURCES, self._resources(exclude)
        else:
            listing = self._usual([*exclude, PROMPTS])
        prompt_files = self.root.walk(Globs([PROMPTS + ALL_MARKDOWN]))
        self.prompts, problems = read_prompts(self.root, prompt_files.stamps)
        self.folder = folder
        return Listing(
            listing.stamps, list(dict.fromkeys(listing.problems + prompt_files.problems + problems))
        )

    def load(self, path: str) -> Document | File:
        if self._formats:
            return File(self.root, self.folder + path, self._libraries)
        return Document(self.root.read_text(self.folder + path))

    def _read_manifest(self) -> None:
        self.manifest = manifest = read_manifest(self.root)
        self.description = f"{manifest.server.name}: {manifest.server.instructions}" if manifest else ""

    def _one_file(self, formats: Formats, name: str) -> Listing:
        if reason := formats.lack(name):
            raise DocmuxError(f"{name}: {reason}")
        if stamp := self.root.stamp(name):
            return Listing({name: stamp})
        return Listing(problems=[f"{name}: no such file; it is served again when it returns"])

    def _selected(self, include: list[str], exclude: list[str], formats: Formats | None) -> Listing:
        globs = Globs(include, exclude)
        listing = formats.walk(self.root, globs) if formats else self.root.walk(globs)
        if not listing.stamps:
            cause = listing.problems[0] if listing.problems else "correct the patterns"
            raise DocmuxError(f"`include` ({', '.join(include)}) matches no file; {cause}")
        if not formats and (other := next((path for path in listing.stamps if not is_markdown(path)), None)):
            raise DocmuxError(f"`include` matches {other}, which is not Markdown; end the patterns with *.md")
        return listing

    def _usual(self, exclude: list[str]) -> Listing:
        """The documents of a folder for which nothing says which they are."""
        has_docs = any(os.path.isdir(self.root.path / folder) for folder in DOCS_FOLDERS)
        is_whole = self.settings.type is None and not has_docs
        if self._formats:
            listing = self._formats.prose(
                self.root, ["**/*"] if is_whole else USUAL_PLACES, exclude, gitignore=is_whole
            )
            if self.settings.notes and not is_whole:
                notes = Globs(NOTES, [*exclude, "**/.*/**"], NOT_NOTES, gitignore=True)
                listing.stamps.update(self.root.walk(notes).stamps)
        else:
            listing = self.root.walk(Globs(STAND_IN_PLACES, exclude, DEPENDENCY_FOLDERS))
        for folder in DOCS_FOLDERS:
            self.root.stamp(folder)  # Its coming or going changes the choice, even if it is empty.
        if not listing.stamps:
            where = (
                "in the folder"
                if is_whole
                else "at README.md or under docs/; a config file can list others in `include`"
            )
            listing.problems.append(f"no {'' if self._formats else 'Markdown '}documents found {where}")
        return listing

    def _resources(self, exclude: list[str]) -> Listing:
        found = self.root.walk(Globs([RESOURCES + ALL_MARKDOWN], exclude))
        self._faults = {
            each: self._faults[each] if each in self._faults else self._fault(each[0])
            for each in found.stamps.items()
        }
        stamps = {
            path.removeprefix(RESOURCES): stamp for (path, stamp), fault in self._faults.items() if not fault
        }
        return Listing(stamps, [*found.problems, *filter(None, self._faults.values())])

    def _fault(self, path: str) -> str:
        """Why a file cannot be a resource, if it cannot."""
        try:
            front = read_front_matter(self.root.read_text(path))
        except DocmuxError as error:
            return str(error)
        if front.text("name") and front.text("description"):
            return ""
        return (
            f"{path}: skipped, as its front matter needs `name` and `description`. {front.problem}".rstrip()
        )


def acdc_type(formats: Formats | None) -> SourceType:
    def recognises(path: Path) -> bool:
        return not path.is_file() or bool(formats and formats.of(path.name))

    return SourceType("acdc", partial(Tree, formats), TreeSettings, recognises, fallback=True)

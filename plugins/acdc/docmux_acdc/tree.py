"""A folder of Markdown as a source: which files it has depends on its manifest."""

import os
from functools import lru_cache

from docmux import (
    ALL_MARKDOWN,
    DEPENDENCY_FOLDERS,
    DocmuxError,
    Document,
    Globs,
    Listing,
    Prompt,
    Root,
    Source,
    SourceType,
    is_markdown,
    read_front_matter,
)
from docmux_acdc.manifest import PROMPTS, RESOURCES, read_manifest
from docmux_acdc.prompts import read_prompts
from docmux_acdc.settings import TreeSettings

USUAL_PLACES = ("{README,Readme,readme}.{md,markdown,mdx}", f"docs/{ALL_MARKDOWN}")


class Tree(Source):
    root: Root

    def __init__(self, settings: TreeSettings) -> None:
        self.root = Root(settings.path)
        self.settings = settings
        self.weights = settings.weights
        self.cross_ref = settings.cross_ref
        self.prompts: list[Prompt] = []
        self.folder = ""
        """Where the documents' paths start."""
        # The root remembers what it has walked for each `Globs` object.
        self._globs = lru_cache(Globs)
        self._faults: dict[tuple[str, str], str] = {}
        self._read_manifest()

    def scan(self) -> Listing:
        self._read_manifest()
        index = self.manifest and self.manifest.index
        include, exclude = tuple(self.settings.include), tuple(self.settings.exclude)
        if index and not include:
            include, exclude = tuple(index.include), exclude or tuple(index.exclude)
        if include:
            folder, listing = "", self._selected(include, exclude)
        elif self.manifest:
            folder, listing = RESOURCES, self._resources(exclude)
        else:
            folder, listing = "", self._usual(exclude)
        prompt_files = self.root.walk(self._globs((PROMPTS + ALL_MARKDOWN,)))
        self.prompts, problems = read_prompts(self.root, prompt_files.stamps)
        self.folder = folder
        return Listing(
            listing.stamps, list(dict.fromkeys(listing.problems + prompt_files.problems + problems))
        )

    def load(self, path: str) -> Document:
        return Document(self.root.read_text(self.folder + path))

    def _read_manifest(self) -> None:
        self.manifest = manifest = read_manifest(self.root)
        self.description = f"{manifest.server.name}: {manifest.server.instructions}" if manifest else ""

    def _selected(self, include: tuple[str, ...], exclude: tuple[str, ...]) -> Listing:
        listing = self.root.walk(self._globs(include, exclude))
        if not listing.stamps:
            raise DocmuxError(f"`include` ({', '.join(include)}) matches no file; correct the patterns")
        if other := next((path for path in listing.stamps if not is_markdown(path)), None):
            raise DocmuxError(f"`include` matches {other}, which is not Markdown; end the patterns with *.md")
        return listing

    def _usual(self, exclude: tuple[str, ...]) -> Listing:
        whole = self.settings.type is None and not os.path.isdir(self.root.path / "docs")
        places = (ALL_MARKDOWN,) if whole else USUAL_PLACES
        listing = self.root.walk(self._globs(places, (*exclude, PROMPTS), DEPENDENCY_FOLDERS))
        if not listing.stamps:
            where = (
                "in the folder"
                if whole
                else "at README.md or under docs/; a config file can list others in `include`"
            )
            listing.problems.append(f"no Markdown documents found {where}")
        return listing

    def _resources(self, exclude: tuple[str, ...]) -> Listing:
        found = self.root.walk(self._globs((RESOURCES + ALL_MARKDOWN,), exclude))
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


ACDC = SourceType("acdc", Tree, TreeSettings, recognises=lambda path: not path.is_file(), fallback=True)

"""A site's copy while it is being made: a file for each page, and a note for each that is missing."""

from docmux import Copy, DocmuxError, Draft, Remote, free_name
from docmux_web.page import Page
from docmux_web.urls import stem_of, without_query

EXACT, LIKENESS = 0, 1
"""The places of a page's two digests in `SiteDraft.digests`."""


class SiteDraft:
    def __init__(self, remote: Remote, draft: Draft, base: str) -> None:
        self.base = base
        self.urls: dict[str, str] = {}
        """The path of the page at each address."""
        self.earlier_urls = draft.previous.urls if draft.previous else {}
        """The last copy's `urls`."""
        self.earlier_digests: dict[str, list[str]] = draft.memory.get("marks", {})
        self.digests: dict[str, list[str]] = {}
        """For each address, its page's `digest` and `likeness`."""
        draft.memory["marks"] = self.digests
        self.partial = False
        self._remote, self._draft = remote, draft
        self._earlier_files: dict[str, str] = draft.memory.get("files", {})
        self._files: dict[str, str] = {}
        """The path of each content, by its digest."""
        self._taken: set[str] = set()
        draft.memory["files"] = self._files

    @property
    def room(self) -> int:
        """How many more pages it may take."""
        return self._remote.max_pages - len(self._files)

    def had(self, digest: str) -> bool:
        """Whether the last copy has a page with this content."""
        return digest in self._earlier_files

    def put(self, stem: str, suffix: str, digest: str, body: bytes | None) -> str:
        """Keep a page, unless the same one is here under another name. With no `body`, it is the last copy's."""
        if digest not in self._files:
            if body is None:
                assert self._draft.previous
                body = (self._draft.previous.root / self._earlier_files[digest]).read_bytes()
            # Some file systems cannot tell names apart by their case.
            free = free_name(stem.lower(), self._taken)
            self._taken.add(free)
            number = free.removeprefix(stem.lower())
            self._files[digest] = stem + number + suffix
            self._draft.write(self._files[digest], [body])
        return self._files[digest]

    def stem(self, url: str) -> str:
        return stem_of(url, self.base)

    def named(self, problem: str, url: str) -> str:
        return f"{without_query(url).removeprefix(self.base) or without_query(url)}: {problem}"

    def note(self, problem: str, url: str = "") -> None:
        self._draft.problems.append(self.named(problem, url) if url else problem)

    def note_list(self, page: Page, url: str) -> None:
        """Report a list of pages that could not be read."""
        self.note(page.fault or "is not a list of pages", url)
        self.partial |= page.passing or page.unread

    def note_limit(self) -> None:
        limit = self._remote.max_pages
        self._draft.problems.insert(
            0, f"it stopped at the limit of {limit:,} pages; raise `max_pages` for the rest"
        )

    def copy(self, route: str) -> Copy:
        folder, problems = self._remote.path, self._draft.problems
        start = f"{folder}/" if folder else ""
        if not any(path.startswith(start) for path in self._draft.paths):
            cause = f"none is under the `path` {folder!r}" if self._draft.paths else "; ".join(problems[:3])
            raise DocmuxError(f"it gave no pages: {cause or 'it lists none'}")
        urls = {url: path.removeprefix(start) for url, path in self.urls.items() if path.startswith(start)}
        return Copy(self._draft.root, route, folder, urls=urls, problems=problems, partial=self.partial)

"""The places where one package's guides may be, best first, and the copy that has come from one."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlsplit

from docmux import Copy, DocmuxError, Fetchers, Package, Remote, Root, digest, fields
from docmux_packages.guides.source import Guides
from docmux_packages.guides.tags import tag_for
from docmux_packages.settings import GuideSettings, PackagesSettings, Refused

LATEST = "latest"


@dataclass(frozen=True)
class Route:
    name: str
    version: str
    """What its text is cited as."""
    known: Remote | None
    """Where its copy would be from, as far as can be told with no request."""
    find: Callable[[], Remote] | None = None
    """Asks where to fetch from, if that is not simply `known`."""


class Routes:
    def __init__(self, package: Package, settings: PackagesSettings, fetchers: Fetchers) -> None:
        self._package, self._origin = package, package.origin
        self._chosen = settings.guides_of(package.name)
        self._refresh = settings.refresh
        self._fetchers = fetchers
        self._lookups = fetchers.cache / "guides"
        self._key = digest([package.name, package.version, repr(self._origin)])[:32]

    def source(self) -> Guides | None:
        """What has been fetched, if anything has. It makes no request."""
        if not (kept := self._cached()):
            return None
        route, copy = kept
        return Guides(self._package, copy, route.name, route.version)

    def fetch(self, trusted: bool) -> Copy:
        """The copy from the first route that has guides. Its `route` is worded for the table that `sync` prints."""
        package = self._package
        if isinstance(self._chosen, Refused):
            raise DocmuxError(self._chosen.reason)
        if "guides" in package.parts and not self._chosen:
            formats = map(package.formats.of, package.scan().stamps)
            return Copy(
                package.root.path, "installed", pages=sum(1 for each in formats if each and each.prose)
            )
        kept = self._cached()
        if kept and self._fetchers.is_fresh(kept[1], self._refresh):
            return _labelled(*kept)
        reasons = []
        for route in self._routes(trusted):
            try:
                remote = route.find() if route.find else route.known
                assert remote
                copy = _labelled(route, self._fetchers.fetch(replace(remote, refresh=self._refresh)))
            except DocmuxError as error:
                reasons.append(f"{route.name}: {error}")
            else:
                misses = [each for each in reasons if each.startswith("repository: no tag")]
                return replace(copy, route=" - ".join([copy.route, *misses]))
        cure = f'packages: {{"{package.name}": {{url: URL, ref: "v{{version}}", path: docs}}}}'
        reason = "; ".join(dict.fromkeys(reasons)) or "its metadata names no repository or site"
        raise DocmuxError(f"{reason}. Say where its guides are, in the source: {cure}")

    def _cached(self) -> tuple[Route, Copy] | None:
        for route in self._routes(trusted=False):
            if route.known and (copy := self._fetchers.cached(route.known)):
                return route, copy
        return None

    def _routes(self, trusted: bool) -> list[Route]:
        package, origin = self._package, self._origin
        if isinstance(self._chosen, Refused):
            return []
        if self._chosen:
            return [self._configured(self._chosen, trusted)]
        if "guides" in package.parts:
            return []
        routes = []
        if origin.has_archive:
            sha256 = self._recall("sdist")
            known = Remote("", find_docs=True, sha256=sha256) if sha256 else None
            routes.append(Route("sdist", package.version, known, self._find_sdist))
        if not origin.is_versioned:
            known = Remote(origin.repository, path=origin.guides, trusted=False)
            routes.append(Route("docs repository", LATEST, known))
        elif origin.repository:
            routes.append(self._at_tag(origin.guides))
        return routes + [Route("site", LATEST, Remote(url, trusted=False)) for url in self._llms_txt()]

    def _configured(self, chosen: GuideSettings, trusted: bool) -> Route:
        version = self._package.version
        url, ref, path = (
            each.replace("{version}", version) for each in (chosen.url, chosen.ref, chosen.path)
        )
        if not (url or ref):
            return self._at_tag(path)
        remote = replace(self._in_repository(ref, path), url=url or self._origin.repository)
        is_versioned = (url, ref, path) != (chosen.url, chosen.ref, chosen.path) or version in url + ref
        return Route(
            "config", version if is_versioned else LATEST, replace(remote, trusted=trusted and bool(url))
        )

    def _at_tag(self, folder: str) -> Route:
        fixed = self._origin.commit or self._origin.tag
        ref = fixed or self._recall("tag")
        known = self._in_repository(ref, folder) if ref else None
        find = None if fixed else partial(self._find_tag, folder)
        return Route("repository", self._package.version, known, find)

    def _in_repository(self, ref: str, folder: str) -> Remote:
        near = self._origin.folder or self._package.name.rpartition("/")[2]
        return Remote(self._origin.repository, ref, folder, find_docs=not folder, near=near, trusted=False)

    def _llms_txt(self) -> list[str]:
        """Where its llms.txt may be: beside its documentation, and at the top of a site that is its own."""
        try:
            site = urlsplit(self._origin.site)
        except ValueError:
            return []
        host = site.netloc.rpartition("@")[2].lower()
        folders = [re.sub(r"/[^/]*\.html?$", "", site.path).rstrip("/")]
        if any(word in host for word in re.findall(r"[a-z0-9]{3,}", self._package.name.rpartition("/")[2])):
            folders.append("")
        return [f"https://{host}{folder}/llms.txt" for folder in dict.fromkeys(folders) if host]

    def _find_sdist(self) -> Remote:
        if not (remote := self._package.find_archive()):
            raise DocmuxError("its registry has none")
        self._remember("sdist", remote.sha256)
        return remote

    def _find_tag(self, folder: str) -> Remote:
        package, origin = self._package, self._origin
        if not origin.repository:
            raise DocmuxError("its metadata names none")
        tags = self._fetchers.tags(Remote(origin.repository, trusted=False))
        if not (tag := tag_for(package.name, package.version, tags, origin.folder)):
            raise DocmuxError(f"no tag is for version {package.version}")
        self._remember("tag", tag)
        return self._in_repository(tag, folder)

    def _recall(self, what: str) -> str:
        with suppress(DocmuxError):
            return fields.text_at(fields.read_json(Root(self._lookups), f"{self._key}-{what}.json"), what)
        return ""

    def _remember(self, what: str, value: str) -> None:
        """Keep what it took a request to learn, so that the copy can be found offline.

        It is written before the fetch, as servers look for the copy as soon as that ends.
        """
        try:
            self._lookups.mkdir(mode=0o700, parents=True, exist_ok=True)
            Root(self._lookups).resolve(f"{self._key}-{what}.json").write_text(json.dumps({what: value}))
        except OSError as error:
            raise DocmuxError(f"the copy cannot be saved ({error.strerror}); check `cache_dir`") from None


def _labelled(route: Route, copy: Copy) -> Copy:
    how = "sdist" if route.name == "sdist" else f"{copy.route} {copy.ref}".strip()
    return replace(copy, route=f"{how} [{LATEST}]" if route.version == LATEST else how)

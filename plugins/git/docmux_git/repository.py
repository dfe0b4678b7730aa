"""One remote repository: how it may be reached, and what its refs are."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from docmux import DocmuxError, Http, public_addresses, unknown_name
from docmux_git.program import Git

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_DISCOVERY = "/info/refs?service=git-upload-pack"


@dataclass(frozen=True)
class Target:
    name: str
    commit: str
    ref: str
    """What to ask the remote for."""
    pinned: bool


class Repository:
    def __init__(self, git: Git, url: str, trusted: bool) -> None:
        if url.startswith("-") or not url.isprintable():
            raise DocmuxError("url: is not the address of a repository")
        self.url = url
        self._git = git
        rewritten = git.text("ls-remote", "--get-url", "--", url).strip()
        # A rewrite comes from the user's own `url.<base>.insteadOf`, so they chose where it leads.
        self._restricted = not trusted and (rewritten == url or not _is_plain_https(url))
        is_local = rewritten.startswith(("file://", "/"))
        # A repository on this machine sends every file unless it is told that it may filter.
        self.options = ["--upload-pack=git -c uploadpack.allowFilter=true upload-pack"] if is_local else []
        if self._restricted:
            self._restrict()
        self.refs = self._list()

    def tags(self) -> list[str]:
        return [ref.removeprefix("refs/tags/") for ref in self.refs if ref.startswith("refs/tags/")]

    def find(self, name: str) -> Target | None:
        """What a tag, branch or commit names. As in git, a tag comes before a branch of the same name."""
        if name in ("", "HEAD"):
            return self._default_branch()
        for ref in (f"refs/tags/{name}", f"refs/heads/{name}", name):
            if ref in self.refs:
                return Target(name, self.refs[ref], ref, pinned=ref.startswith("refs/tags/"))
        if _COMMIT.fullmatch(name):
            return Target(name[:12], name, name, pinned=True)
        tips = {commit for commit in self.refs.values() if len(name) >= 7 and commit.startswith(name)}
        if len(tips) != 1:
            return None
        [commit] = tips
        return Target(name, commit, commit, pinned=True)

    def missing(self, name: str) -> DocmuxError:
        if not name:
            return DocmuxError("the repository has no default branch; name a tag or branch in `ref`")
        if re.fullmatch(r"[0-9a-f]{7,39}", name):
            return DocmuxError("ref: a remote finds a commit only by its whole hash; write that out")
        names = [ref.split("/", 2)[2] for ref in reversed(self.refs) if ref.count("/") > 1]
        return DocmuxError(f"ref: {unknown_name('tag or branch', name, names, 3)}")

    def _restrict(self) -> None:
        """Hold git to HTTPS and to the public addresses that its host has now, with no redirects."""
        if not _is_plain_https(self.url):
            raise DocmuxError(f"{self.url} is not plain HTTPS, and you did not name it; give it as a `url`")
        from urllib.request import getproxies  # It is slow to import, and seldom needed.

        parts = urlsplit(self.url)
        addresses = public_addresses(parts.hostname or "", proxied="https" in getproxies())
        self._git.settings += ["http.followRedirects=false", f"http.{self.url}.followRedirects=false"]
        if listed := ",".join(f"[{each}]" if ":" in each else each for each in addresses):
            self._git.settings.append(f"http.curloptResolve={parts.hostname}:{parts.port or 443}:{listed}")

    def _default_branch(self) -> Target | None:
        listed = self._git.text("ls-remote", "--symref", "--", self.url, "HEAD")
        commit = re.search(r"^(\w+)\tHEAD$", listed, re.M)
        branch = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", listed, re.M)
        if not commit:
            return None
        return Target(branch[1] if branch else commit[1][:12], commit[1], "HEAD", pinned=False)

    def _list(self) -> dict[str, str]:
        """The commit of each tag and branch."""
        try:
            lines = self._ls_remote()
        except DocmuxError as error:
            if not (self._restricted and re.search(r"error: 30\d", str(error))):
                raise DocmuxError(
                    f"{error}; check the address, and that `git ls-remote` reads it with no prompt"
                ) from None
            # A renamed repository redirects. docmux's own client follows that, and checks each address.
            with Http() as http:
                self.url = http.get(self.url.rstrip("/") + _DISCOVERY).url.removesuffix(_DISCOVERY)
            self._restrict()
            lines = self._ls_remote()
        # An annotated tag is followed by the commit that it marks.
        return {
            ref.removesuffix("^{}"): commit for commit, _, ref in (line.partition("\t") for line in lines)
        }

    def _ls_remote(self) -> list[str]:
        # Without these flags a forge also lists a ref for every pull request.
        return self._git.text("ls-remote", "--heads", "--tags", "--", self.url).splitlines()


def _is_plain_https(url: str) -> bool:
    """Whether it is HTTPS, and so plain that git and Python cannot disagree on its host."""
    found = re.fullmatch(r"https://[\w.-]+(?::(\d{1,5}))?(?:/[\w~+-][\w.~+-]*)*/?", url, re.A)
    return found is not None and int(found[1] or 0) < 2**16

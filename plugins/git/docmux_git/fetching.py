"""A shallow, partial fetch: one commit's list of files, then only the files that are wanted.

Nothing is checked out, so no filter, hook, submodule or link of the repository's takes effect.
"""

import os
import posixpath
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from docmux import MAX_FILE_BYTES, Copy, DocmuxError, Draft, Remote
from docmux_git.addresses import Suffix, split_address, suffix_of
from docmux_git.program import Git
from docmux_git.repository import Repository, Target

_LINK = "120000"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def tags(remote: Remote) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        return Repository(Git(Path(folder)), split_address(remote.url)[0], remote.trusted).tags()


def fetch(remote: Remote, draft: Draft) -> Copy:
    url, page = split_address(remote.url)
    git = Git(draft.scratch)
    git.check_version()
    repository = Repository(git, url, remote.trusted)
    suffix = Suffix(remote.ref) if remote.ref else suffix_of(remote.url)
    if suffix.may_be_heading and not repository.find(suffix.ref):
        if suffix.ref.lower() != "readme":
            draft.problems.append(f"#{suffix.ref} is no tag or branch, so the default branch was taken")
        suffix = Suffix()
    target, shown = _target(repository, suffix.ref, page)
    if draft.previous and (draft.previous.commit, draft.previous.ref) == (target.commit, target.name):
        return draft.previous
    remote = replace(remote, path=posixpath.join(shown or suffix.folder, remote.path).strip("/"))
    tree = _Tree(git, repository, target, draft)
    folder = draft.take_docs(remote, tree.files, tree.write_files, tree.closed_folders())
    return Copy(
        draft.root,
        "git",
        folder,
        found=not remote.path,
        ref=target.name,
        commit=tree.commit,
        pinned=target.pinned,
        problems=draft.problems,
    )


def _target(repository: Repository, ref: str, page: str) -> tuple[Target, str]:
    """The commit to fetch, and the folder that a forge's page shows."""
    parts = page.split("/")
    # A ref may have slashes, so it is the longest start of the page's path that names one.
    length = next((at for at in range(len(parts), 1, -1) if repository.find("/".join(parts[:at]))), 1)
    name, folder = "/".join(parts[:length]), "/".join(parts[length:])
    if target := repository.find(ref or name):
        return target, folder
    raise repository.missing(ref or name)


class _Tree:
    def __init__(self, git: Git, repository: Repository, target: Target, draft: Draft) -> None:
        self._git, self._draft = git, draft
        self._fetch = ["fetch", "--progress", "--no-tags", "--filter=blob:none", *repository.options]
        hashing = ["--object-format=sha256"] if len(target.commit) == 64 else []
        git.run("init", "--bare", "--template=", *hashing)
        git.settings.append(f"remote.origin.url={repository.url}")
        git.run(*self._fetch, "--depth=1", "--", "origin", target.ref)
        self.commit = git.text("rev-parse", "FETCH_HEAD^{commit}").strip()
        self.files: dict[str, tuple[str, str]] = {}
        """The mode and object of each path."""
        self._submodules: list[str] = []
        for entry in filter(None, git.text("ls-tree", "-r", "-z", self.commit).split("\0")):
            facts, _, path = entry.partition("\t")
            mode, kind, name = facts.split()
            if kind == "blob":
                self.files[path] = mode, name
            else:
                self._submodules.append(path)
        listed = git.text("rev-list", "--objects", "--missing=print", self.commit).splitlines()
        self._absent = {line[1:] for line in listed if line.startswith("?")}

    def closed_folders(self) -> dict[str, str]:
        """The folders that cannot be entered, each with the reason."""
        closed_folders = dict.fromkeys(
            self._submodules, "it is a submodule; add its own repository as a source"
        )
        links = [
            path
            for path, (mode, _) in self.files.items()
            if mode == _LINK and not self._draft.formats.of(path)
        ]
        for link, origin in self._link_targets(links).items():
            if origin.partition("/")[0] in ("", ".."):
                closed_folders[link] = "it is a link that leads out of the repository"
            elif origin not in self.files:
                closed_folders[link] = f"it is a link to the folder {origin}; name that in `path`"
        return closed_folders

    def write_files(self, paths: Sequence[str]) -> None:
        """Write these files. A link to another file of the repository becomes a copy of that."""
        origins = {path: path for path in paths if self.files[path][0] != _LINK}
        links = [path for path in paths if path not in origins]
        for link, origin in self._link_targets(links).items():
            if origin in self.files and self.files[origin][0] != _LINK:
                origins[link] = origin
            else:
                self._draft.problems.append(f"{link}: left out, as it links to no file of the repository")
        for path, content in zip(origins, self._read(list(origins.values())), strict=True):
            if content is None:
                self._draft.problems.append(f"{path}: left out, as it is over the limit of 50 MiB")
            elif content.startswith(_LFS_POINTER):
                self._draft.problems.append(f"{path}: left out, as it is kept in Git LFS")
            else:
                self._draft.write(path, [content])

    def _link_targets(self, links: Sequence[str]) -> dict[str, str]:
        """Where each link leads."""
        return {
            link: posixpath.normpath(posixpath.join(posixpath.dirname(link), os.fsdecode(content or b"")))
            for link, content in zip(links, self._read(links), strict=True)
        }

    def _read(self, paths: Sequence[str]) -> Iterator[bytes | None]:
        """Each file's content; None if it is too large."""
        names = [self.files[path][1] for path in paths]
        if absent := self._absent.intersection(names):
            # As git itself fills a partial clone, but with one request for them all.
            self._git.settings.append("fetch.negotiationAlgorithm=noop")
            self._git.run(*self._fetch, "--stdin", "--", "origin", given="\n".join(absent) + "\n")
            self._absent -= absent
        if names:
            with self._git.run("cat-file", "--batch", given="\n".join(names) + "\n").open("rb") as output:
                yield from (_next_object(output) for _ in names)


def _next_object(output: BinaryIO) -> bytes | None:
    stated = output.readline().split()[-1]
    if not stated.isdigit():
        raise DocmuxError("the remote did not send a file that it lists; try again")
    if (size := int(stated)) > MAX_FILE_BYTES:
        output.seek(size + 1, os.SEEK_CUR)
        return None
    return output.read(size + 1)[:-1]

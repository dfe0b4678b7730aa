"""Fetching a repository's documentation at a ref."""

from docmux import Fetcher, hookimpl
from docmux_git.addresses import is_repository
from docmux_git.fetching import fetch, tags


@hookimpl
def docmux_fetchers() -> list[Fetcher]:
    return [Fetcher("git", is_repository, fetch, tags)]

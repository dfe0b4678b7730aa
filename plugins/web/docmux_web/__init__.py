"""Fetching sites, archives and single files."""

from docmux import Copy, Draft, Fetcher, Remote, hookimpl


def _accepts(remote: Remote) -> bool:
    return remote.url.lower().startswith(("http://", "https://")) and not remote.ref


def _fetch(remote: Remote, draft: Draft) -> Copy:
    from docmux_web.routes import fetch

    return fetch(remote, draft)


@hookimpl
def docmux_fetchers() -> list[Fetcher]:
    return [Fetcher("web", _accepts, _fetch, fallback=True)]

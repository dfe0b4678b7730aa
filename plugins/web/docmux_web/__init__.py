"""Fetching sites, archives and single files."""

from docmux import Copy, DocmuxError, Draft, Fetcher, Remote, hookimpl, missing_extra


def _accepts(remote: Remote) -> bool:
    return remote.url.lower().startswith(("http://", "https://")) and not remote.ref


def _fetch(remote: Remote, draft: Draft) -> Copy:
    if missing := missing_extra("web", ("selectolax", "protego")):
        raise DocmuxError(f"fetching from the web {missing}")
    from docmux_web.routes import fetch

    return fetch(remote, draft)


@hookimpl
def docmux_fetchers() -> list[Fetcher]:
    return [Fetcher("web", _accepts, _fetch, fallback=True)]

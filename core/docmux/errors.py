"""Errors that are meant to be read by a person or a model."""

import logging

log = logging.getLogger("docmux")


class DocmuxError(Exception):
    """An expected failure. Clients see its text, so it gives cause and cure, and no absolute path."""


class ConfigError(DocmuxError):
    """Wrong settings, which stop start-up."""


def needs_trust(limit: str) -> str:
    """The message for what a `docmux.yaml` may do only if the user has named it."""
    return f"a config that was found, not named, {limit}; if you trust it, pass it with --config"


def explain(error: BaseException, doing: str) -> str:
    """What to tell a client. The text of an unexpected error may hold private paths, so it goes to the log."""
    if isinstance(error, DocmuxError):
        return str(error)
    log.error("%s failed", doing, exc_info=error)
    return f"{doing} failed with {type(error).__name__}; the server's log has the details"

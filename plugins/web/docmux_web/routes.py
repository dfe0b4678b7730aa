"""Telling what an address leads to."""

import hashlib

from docmux import Copy, DocmuxError, Draft, Http, Remote
from docmux_web.archives import unpack


def fetch(remote: Remote, draft: Draft) -> Copy:
    with Http(remote.url if remote.trusted else remote.listed_at, remote.headers) as http:
        reply = http.get(remote.url)
    if reply.status != 200:
        raise DocmuxError(f"{remote.shown} answers with status {reply.status}")
    if remote.sha256 and hashlib.sha256(reply.body).hexdigest() != remote.sha256.lower():
        raise DocmuxError(f"{remote.shown} does not have the hash that was listed for it; try again later")
    return unpack(reply.body, remote, draft)

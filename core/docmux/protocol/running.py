"""Running a service until its client, or a signal, ends it."""

import gc
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from typing import NoReturn

from docmux.config.settings import AuthSettings, HttpSettings
from docmux.offers.service import Service, live_library
from docmux.protocol.sdk import defer_packages, defer_validators
from docmux.streams import diverted_stdout

MAX_REQUEST_BYTES = 2**20


def serve(
    service: Service,
    http: HttpSettings | None = None,
    auth: AuthSettings | None = None,
    *,
    max_request: int = MAX_REQUEST_BYTES,
) -> NoReturn:
    """Serve over stdio, or with `http` over HTTP."""
    import anyio

    defer_validators()
    with diverted_stdout() as stdout:
        if http:
            from docmux.protocol.http import listen, serve_http

            auth = auth or AuthSettings()
            run = partial(serve_http, service, listen(http, auth), http, auth, max_request)
            # uvicorn raises the signal again once it has drained.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: None)
        else:
            defer_packages()
            from docmux.protocol.stdio import serve_stdio

            run = partial(serve_stdio, service, stdout, max_request)
            # The cache survives a kill, so Ctrl-C can end the process at once.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        resume_collecting()
        live_library(service).start()
        try:
            anyio.run(run)
        except* BrokenPipeError:
            pass
        exit_now(0)


def resume_collecting() -> None:
    """Turn garbage collection on again, to run rarely: what start-up loaded lives for ever, and cycles are few."""
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


def exit_now(status: int) -> NoReturn:
    """Exit without waiting for background threads, which may be deep in native code."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)

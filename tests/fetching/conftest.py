"""Sites and repositories on this machine, and the installed fetchers with a cache of their own."""

import hashlib
import os
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from docmux import Remote
from docmux.fetching import http
from docmux.hooks.host import Plugins
from support import write

TYPES = {"md": "text/markdown", "txt": "text/plain", "xml": "application/xml", "json": "application/json"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        site.requests.append((self.path, self.headers))
        page = site.pages.get(self.path, site.pages.get(self.path.partition("?")[0], site.default))
        page = page(self) if callable(page) else page
        if page is None:
            self.close_connection = True
            return
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        body = body.encode() if isinstance(body, str) else body
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        if status == 200 and self.headers["If-None-Match"] == tag:
            status, body = 304, b""
        if status == 200:
            site.downloads.append(self.path)
        self.send_response(status)
        usual = {"Content-Type": TYPES.get(self.path.rpartition(".")[2], "text/html"), "ETag": tag}
        for name, value in (usual | {"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site:
    """A page is a body, or (status, headers, body), or None to hang up, or a function of the request."""

    def __init__(self, pages, tls):
        self.pages, self.default = dict(pages), (404, {}, "")
        self.requests, self.downloads = [], []
        self.stopped = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.site, self.server.handle_error = self, lambda *_: None
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def asked(self):
        return [path for path, _ in self.requests]

    def trickle(self, start):
        """A page that sends `start`, and then one byte at a time until the site is stopped."""

        def page(request):
            request.wfile.write(start)
            while not self.stopped.wait(0.05):
                request.wfile.write(b"x")

        return page

    def stop(self):
        self.stopped.set()
        self.server.shutdown()
        self.server.socket.close()


class Repository:
    def __init__(self, folder):
        self.path, self.url = write(folder, {}), folder.as_uri()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.path, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, files, tag=None):
        write(self.path, files)
        self.git("add", "--all")
        self.git("commit", "--message=Edit")
        if tag:
            self.git("tag", "--message=Release", tag)
        return self.git("rev-parse", "HEAD")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setattr(http, "PAUSES", (0, 0))


@pytest.fixture
def serve():
    sites = []
    yield lambda pages=(), tls=None: sites.append(Site(pages, tls)) or sites[-1]
    for site in sites:
        site.stop()


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "kiln.git")


@pytest.fixture(scope="session")
def plugins():
    return Plugins()


@pytest.fixture
def fetchers(plugins, tmp_path):
    plugins.fetchers.cache = tmp_path / "cache"
    return plugins.fetchers


@pytest.fixture
def fetch(fetchers):
    """Fetches anew each time."""
    return lambda url, **keys: fetchers.fetch(Remote(url, **{"refresh": 0} | keys))

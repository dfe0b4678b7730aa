"""What fetching costs: a crawl, a refresh with nothing changed, and the documentation of a large repository.

It needs the corpus `postgres`. The site and the repository are served on loopback.
"""

import os
import re
import resource
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

from benchmarks.bench import DOCMUX, Bench, table

CORPUS = "postgres"
PAGES = 200
OTHER_FILES = 1_000
OTHER_BYTES = 100 * 10**6


def run(bench: Bench) -> None:
    shutil.rmtree(bench.work / "fetching", ignore_errors=True)
    rows = [*_site(bench), *_repository(bench)]
    table("Fetching", ["Measure", "Result", "Target"], rows)


def _site(bench: Bench) -> Iterator[tuple[str, object, str]]:
    folder, statuses = bench.corpora / CORPUS, Counter[int]()

    class Files(SimpleHTTPRequestHandler):
        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            statuses[int(code)] += 1

        def log_error(self, format: str, *args: object) -> None:
            pass

    local = bench.config("folder", [{"name": "pg", "path": str(folder)}], cache="fetching/folder")
    folder_wall, folder_cpu = _timed("index", *local)
    with _serving(partial(Files, directory=str(folder))) as port:
        source = {"name": "pg", "url": f"http://127.0.0.1:{port}/index.html", "refresh": "0s"}
        site = bench.config("site", [source], cache="fetching/site")
        wall, cpu = _timed("sync", *site)
        cache = bench.work / "fetching/site"
        before = _made_from_pages(cache)
        statuses.clear()
        refresh_wall, _ = _timed("sync", *site)
        rewritten = _made_from_pages(cache) - before
    [copy] = cache.glob("fetched/*/files")
    differing = {each.name for each in folder.glob("*.html")} ^ {each.name for each in copy.iterdir()}
    yield "Documents from the crawl", _documents(site), f"{_documents(local)}, as from the folder"
    yield "Pages in only one of the two", len(differing), "0"
    yield "Crawl and index, s (CPU s)", f"{wall:.1f} ({cpu:.1f})", ""
    yield "Index the folder, s (CPU s)", f"{folder_wall:.1f} ({folder_cpu:.1f})", ""
    yield "Ratio (of CPU)", f"{wall / folder_wall:.2f} ({cpu / folder_cpu:.2f})", "at most 3"
    yield "Refresh with no change, s", refresh_wall, ""
    yield "Bodies that it downloads", statuses[200], "0"
    yield "Pages, conversions and index files that it writes", len(rewritten), "0"


def _repository(bench: Bench) -> Iterator[tuple[str, object, str]]:
    folder = bench.work / "fetching/large"
    files = {f"docs/{n}.md": f"# Page {n}\n\n{os.urandom(2_000).hex()}\n".encode() for n in range(PAGES)}
    files |= {f"data/{n}.bin": os.urandom(OTHER_BYTES // OTHER_FILES) for n in range(OTHER_FILES)}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    git = ["git", "-C", str(folder), "-c", "user.name=B", "-c", "user.email=b@example.org"]
    for command in ("init", "config uploadpack.allowFilter true", "add .", "commit -m All", "tag v1"):
        subprocess.run([*git, "-c", "core.compression=0", *command.split()], check=True, capture_output=True)
    sent = []

    class Daemon(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            command = [
                "git",
                "daemon",
                "--inetd",
                "--export-all",
                f"--base-path={folder.parent}",
                str(folder),
            ]
            with subprocess.Popen(command, stdin=self.request, stdout=subprocess.PIPE, bufsize=0) as daemon:
                while daemon.stdout and (chunk := daemon.stdout.read(2**16)):
                    sent.append(len(chunk))
                    self.request.sendall(chunk)

    with _serving(Daemon) as port:
        source = {"name": "large", "url": f"git://127.0.0.1:{port}/large", "ref": "v1"}
        config = bench.config("large", [source], cache="fetching/git")
        _timed("sync", *config)
    yield "Documents from a repository with 100 MB of other files", _documents(config), str(PAGES)
    yield "Share of it that is sent", f"{sum(sent) / sum(map(len, files.values())):.2%}", "under 5%"


@contextmanager
def _serving(handler: Any) -> Iterator[int]:
    class Server(socketserver.ThreadingTCPServer):
        request_queue_size = socket.SOMAXCONN

    with Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def _timed(*arguments: str) -> tuple[float, float]:
    """A command's seconds on the clock, and of CPU in all its processes."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, used = time.perf_counter(), cpu()
    subprocess.run([*DOCMUX, *arguments], check=True, capture_output=True)
    return time.perf_counter() - started, cpu() - used


def _documents(config: list[str]) -> str:
    listed = subprocess.run([*DOCMUX, "check", *config], check=True, capture_output=True, text=True).stdout
    return re.findall(r"([\d,]+) documents", listed)[0]


def _made_from_pages(cache: Path) -> set[tuple[Path, int]]:
    """Each fetched page and each file of the index, with when it was written."""
    found = [
        *cache.glob("fetched/*/files/*"),
        *(each for each in cache.rglob("*") if "fetched" not in each.parts),
    ]
    return {(each, each.stat().st_mtime_ns) for each in found if each.is_file() and each.stat().st_size}

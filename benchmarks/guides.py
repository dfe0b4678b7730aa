"""Fetching real packages' guides. Only the package index is contacted: every other address is removed or local."""

import json
import os
import re
import shutil
import statistics
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distributions
from pathlib import Path
from unittest.mock import patch

from pypi_simple import PyPISimple

from benchmarks.bench import DOCMUX, Bench, docmux, table
from benchmarks.packages import cache_of, copy_of, declared, deps, is_python
from docmux import site_packages, validate
from docmux.hooks.host import Plugins
from docmux_python.ecosystem.indexes import indexes

FORGE = "https://github.com/"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def run(bench: Bench) -> None:
    if bench.clones:
        header = ["Package", "The clone's newest release", "Route", "Folder", "Pages"]
        table("Guides from repositories", header, list(_from_clones(bench, bench.clones.resolve())))
    for project in filter(is_python, bench.projects):
        _from_sdists(bench, project)


def _from_sdists(bench: Bench, project: Path) -> None:
    copy = copy_of(project, bench.work / "copy")
    for file in copy.glob("**/*.dist-info/METADATA"):
        file.write_bytes(re.sub(rb"(?im)^(?:Project-URL|Home-page):.*\n", b"", file.read_bytes()))
    # Python's own manual would come from a public forge.
    config = bench.config("guides", [deps(copy) | {"exclude": "python"}], cache=cache_of(project))
    with _mirror(project, bench.work / "index") as index:
        settings = {"PIP_INDEX_URL": index, "PIP_CONFIG_FILE": os.devnull, "UV_CONFIG_FILE": os.devnull}
        synced = subprocess.check_output([*DOCMUX, "sync", *config], text=True, env=os.environ | settings)
    rows = [re.split(r"  +", line.partition(". Say where")[0]) for line in synced.splitlines()]
    table(f"Guides from the sdists of {project.name}", rows[0], rows[1:])

    manual = bench.config("django", [bench.source("django")])
    rows = [["The corpus", *_ranking(bench, manual)], ["The package", *_ranking(bench, config)]]
    header = ["", "MRR", "In the reply", "Bytes", "With `also`: MRR", "In the reply", "Bytes"]
    table("Default replies about django", header, rows)


def _ranking(bench: Bench, config: list[str]) -> Iterator[float]:
    """A symbol's hit is right if it cites a right page as its guide."""
    with docmux(config) as server:
        for reworded in (False, True):
            rows = []
            for each in bench.asked_of("django"):
                also = each.also if reworded else []
                text = server.text("search_all", query=each.query, also=also, source="django")
                hits = re.split(r"^\d+\. ", text, flags=re.M)[1:]
                right = [rank for rank, hit in enumerate(hits, 1) if any(page in hit for page in each.pages)]
                rows.append((1 / right[0] if right else 0, bool(right), len(text.encode())))
            yield from map(statistics.fmean, zip(*rows, strict=True))


@contextmanager
def _mirror(project: Path, folder: Path) -> Iterator[str]:
    """An index on loopback with the project's sdists. Where a cache serves the real files, their host is private."""
    [site] = site_packages(project)
    with PyPISimple(indexes()[-1]) as client:
        for name in declared(project):
            if not (folder / name / "index.html").exists():
                [installed] = distributions(name=name, path=[str(site)])
                files = client.get_project_page(name).packages
                sdist = next(
                    each
                    for each in files
                    if (each.package_type, each.version) == ("sdist", installed.version)
                )
                client.download_package(sdist, folder / name / sdist.filename)
                link = f'<a href="{sdist.filename}#sha256={sdist.digests["sha256"]}">{sdist.filename}</a>'
                (folder / name / "index.html").write_text(link)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def _from_clones(bench: Bench, clones: Path) -> Iterator[list[object]]:
    """Each package has its real metadata, less its site, and a version that the clone has."""
    folder = bench.work / "tagged"
    shutil.rmtree(folder, ignore_errors=True)
    for clone in sorted(clones.glob("*/*")):
        tags = subprocess.check_output(["git", "-C", clone, "tag", "--sort=-creatordate"], text=True).split()
        version = next(tag for tag in tags if re.fullmatch(r"v?\d+\.\d+\.\d+", tag)).removeprefix("v")
        for path, text in _metadata(bench, clone.name, version).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
    types = Plugins().source_types()
    types.fetchers.cache = folder / "cache"
    kind = types.known["packages"]
    redirect = {"COUNT": "1", "KEY_0": f"url.{clones.as_uri()}/.insteadOf", "VALUE_0": FORGE}
    settings = {f"GIT_CONFIG_{key}": value for key, value in redirect.items()} | {"PIP_NO_INDEX": "1"}
    with patch.dict(os.environ, settings):
        source = kind.open(validate(kind.settings, deps(folder) | {"include": "*"}))
        source.scan()
        for task in source.fetch_tasks(trusted=True):
            copy = task.run()
            yield [task.name, task.version, copy.route, copy.folder, copy.pages]


def _metadata(bench: Bench, name: str, version: str) -> dict[str, str]:
    for project in bench.projects:
        for file in project.glob(f".venv/**/site-packages/{name}-*.dist-info/METADATA"):
            urls = re.findall(rf"(?m)^(?:Project-URL|Home-page):.*{FORGE}.*\n", file.read_text())
            path = f".venv/lib/python3/site-packages/{name}-{version}.dist-info/METADATA"
            return {path: f"Name: {name}\nVersion: {version}\n{''.join(urls)}"}
        for file in project.glob(f"node_modules/{name}/package.json"):
            fields = {
                "name": name,
                "version": version,
                "repository": json.loads(file.read_text())["repository"],
            }
            return {f"node_modules/{name}/package.json": json.dumps(fields)}
    return {}

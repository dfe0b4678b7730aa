"""Where a project's Python packages are installed, learnt without running its interpreter."""

import base64
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import platformdirs

_LAYOUTS = (
    "lib/python*/site-packages",
    "lib64/python*/site-packages",
    "lib/pypy*/site-packages",
    "Lib/site-packages",
)


def site_packages(project: Path, environment: Path | None = None) -> list[Path]:
    """The folders of packages in `environment`, else in the project's own, else in the one that is active."""
    for place in [environment] if environment else _environments(project):
        found = {os.path.realpath(each) for layout in _LAYOUTS for each in place.glob(layout)}
        if folders := sorted(Path(each) for each in found if os.path.isdir(each)):
            return folders
    return []


def _environments(project: Path) -> Iterator[Path]:
    yield from (project / ".venv", project / "venv")
    if active := os.environ.get("VIRTUAL_ENV"):
        yield Path(active)
    if os.path.exists(project / "poetry.lock"):
        yield from _of_poetry(project)
    if active := os.environ.get("CONDA_PREFIX"):
        yield Path(active)


def _of_poetry(project: Path) -> list[Path]:
    """Poetry keeps environments in its cache, each named with a digest of its project's path."""
    digest = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(project)))).digest()
    cache = os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry", appauthor=False)
    folder = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    found = folder.glob(f"*-{base64.urlsafe_b64encode(digest).decode()[:8]}-py*")
    return sorted(found, key=os.path.getmtime, reverse=True)

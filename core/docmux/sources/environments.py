"""Where a project's Python packages are installed, learnt without running its interpreter."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from docmux.errors import DocmuxError
from docmux.sources.root import Root

_LAYOUTS = (
    "lib/python*/site-packages",
    "lib64/python*/site-packages",
    "lib/pypy*/site-packages",
    "Lib/site-packages",
)
_OWN = (".venv", "venv", ".pixi/envs/default", "env", ".env", ".conda")


def site_packages(project: Path, environment: Path | None = None, above: Sequence[Path] = ()) -> list[Path]:
    """The folders of packages in `environment`, else in the project's own, else in the one that is active.

    `above` are the projects around it, nearest first. It shares their environment if it has none.
    """
    for place in [environment] if environment else _environments([project, *above]):
        if folders := _folders(place, _LAYOUTS):
            return list(dict.fromkeys([*folders, *_of_system(place, folders[0].parent.name)]))
    return []


def _folders(place: Path, layouts: Sequence[str]) -> list[Path]:
    found = {os.path.realpath(each) for layout in layouts for each in place.glob(layout)}
    return sorted(Path(each) for each in found if os.path.isdir(each))


def _environments(projects: Sequence[Path]) -> Iterator[Path]:
    if named := os.environ.get("UV_PROJECT_ENVIRONMENT"):
        yield from (project / named for project in projects)
    yield from (project / name for project in projects for name in _OWN)
    if active := os.environ.get("VIRTUAL_ENV"):
        yield Path(active)
    for project in projects:
        if os.path.exists(project / "poetry.lock"):
            yield from _of_poetry(project)
        if os.path.exists(project / "Pipfile"):
            yield from _of_pipenv(project)
        yield from _of_conda(project)
    if active := os.environ.get("CONDA_PREFIX"):
        yield Path(active)


def _of_poetry(project: Path) -> list[Path]:
    """Poetry keeps environments in its cache, each named with a digest of its project's path."""
    cache = os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry", appauthor=False)
    folder = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    found = folder.glob(f"*-{_digest(os.path.normcase(os.path.realpath(project)))}-py*")
    return sorted(found, key=os.path.getmtime, reverse=True)


def _of_pipenv(project: Path) -> list[Path]:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    folder = os.environ.get("WORKON_HOME") or ("~/.virtualenvs" if os.name == "nt" else f"{data}/virtualenvs")
    return sorted(
        Path(os.path.expanduser(folder)).glob(f"*-{_digest(os.path.realpath(project / 'Pipfile'))}*")
    )


def _digest(path: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]


def _of_conda(project: Path) -> list[Path]:
    """conda lists all of a user's environments, and the project's file names one."""
    text = _text(project, "environment.yml") or _text(project, "environment.yaml")
    named = re.search(r"""^name: *["']?([\w.-]+)""", text, re.M)
    listed = _text(Path(os.path.expanduser("~/.conda")), "environments.txt").splitlines() if named else []
    return [each for each in map(Path, listed) if named and each.name == named[1]]


def _of_system(environment: Path, python: str) -> list[Path]:
    """The interpreter's own folders of packages, if a virtual environment sees those too."""
    settings = _text(environment, "pyvenv.cfg")
    home = re.search(r"^home *= *(.*\S)", settings, re.M)
    if not (home and re.search(r"^include-system-site-packages *= *true", settings, re.M | re.I)):
        return []
    if python == "Lib":
        return _folders(Path(home[1]), ["Lib/site-packages"])
    # Debian and Fedora keep what pip installs under `local`.
    layouts = [f"{local}{lib}/{python}/*-packages" for local in ("local/", "") for lib in ("lib", "lib64")]
    user = _folders(Path(os.path.expanduser("~/.local")), [f"lib/{python}/site-packages"])
    prefix = Path(home[1]).parent
    return user + [
        each for layout in (*layouts, "lib/python3/dist-packages") for each in _folders(prefix, [layout])
    ]


def _text(folder: Path, name: str) -> str:
    with suppress(DocmuxError):
        return Root(folder).read_text(name)
    return ""

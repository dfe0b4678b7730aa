"""The interpreter that an environment runs on, learnt from its files."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docmux import DocmuxError, Root

_VERSION = re.compile(r"\d+\.\d+(?:\.\d+(?:(?:a|b|rc)\d+)?)?")
_PATCH_LEVEL = re.compile(r'#define PY_VERSION\s+"([^"]+)"')
_CONDA_RECORD = re.compile(r"python-(\d[^-]*)-.*\.json")


@dataclass(frozen=True)
class Interpreter:
    library: Path
    """The folder of its standard library."""
    version: str


def environment_of(site: Path) -> Path:
    return site.parents[1] if site.parent.name == "Lib" else site.parents[2]


def interpreter_of(site: Path) -> Interpreter | None:
    """For a folder of packages in a virtual or conda environment, or in an interpreter's own."""
    environment = environment_of(site)
    lines = (line.partition("=") for line in _text(environment, "pyvenv.cfg").splitlines())
    settings = {key.strip(): value.strip() for key, _, value in lines}
    home, folder = Path(settings.get("home", "")), site.parent.name
    prefixes = [environment]
    if home.is_absolute():
        # `home` may hold only a link to the interpreter.
        program = Path(settings.get("executable") or environment / "bin/python").resolve()
        prefixes = [home.parent, home, program.parent.parent]
    for prefix in prefixes:
        for library in (
            [prefix / "Lib"] if folder == "Lib" else [prefix / "lib" / folder, prefix / "lib64" / folder]
        ):
            if (library / "os.py").is_file():
                # An interpreter may have been upgraded since the environment was made, so its own files come first.
                stated = [
                    *_own_versions(prefix, folder),
                    *map(settings.get, ("version", "version_info")),
                    folder,
                ]
                found = next(filter(None, (_VERSION.search(each or "") for each in stated)), None)
                return Interpreter(library.resolve(), found[0]) if found else None
    return None


def _own_versions(prefix: Path, folder: str) -> list[str]:
    header = _text(prefix, "include/patchlevel.h" if folder == "Lib" else f"include/{folder}/patchlevel.h")
    records = map(_CONDA_RECORD.fullmatch, Root(prefix).names("conda-meta"))
    return [*_PATCH_LEVEL.findall(header), *(each[1] for each in records if each)]


def _text(folder: Path, path: str) -> str:
    with suppress(DocmuxError):
        return Root(folder).read_text(path)
    return ""

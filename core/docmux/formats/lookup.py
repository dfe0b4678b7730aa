"""Finding the file that an include names. Each generator starts from a folder of its own."""

import os
import posixpath
import re
from contextlib import suppress

from docmux.errors import DocmuxError
from docmux.formats.format import Conversion
from docmux.sources.root import OutsideRootError

_MKDOCS = ("mkdocs.yml", "mkdocs.yaml")
_CONFIGS = (*_MKDOCS, ".vitepress", "conf.py")
# Read by pattern, as a `mkdocs.yml` is often full of Python tags that safe YAML refuses.
_BASE_PATHS = re.compile(r"^ *+base_path:(.*+(?:\n *+- [^:\n]*+$)*+)", re.M)


def find_beside(conversion: Conversion, name: str, path: str) -> str:
    """A file named from the folder of `path`, or with `/` or `@/` from the top of its site."""
    if top := re.match(r"@/?|/", name):
        return find_in_site(conversion, name[top.end() :], path)
    return _first(conversion, name, [posixpath.dirname(path)])


def find_in_site(conversion: Conversion, name: str, path: str) -> str:
    """A file named from the folder of the site's config, its `base_path`s, or any other folder above `path`."""
    above = [posixpath.dirname(path)]
    while above[-1]:
        above.append(posixpath.dirname(above[-1]))
    for folder in above:
        if configs := [each for each in _CONFIGS if _exists(conversion, posixpath.join(folder, each))]:
            bases = (
                _base_paths(conversion, posixpath.join(folder, configs[0])) if configs[0] in _MKDOCS else []
            )
            return _first(conversion, name, [*bases, folder, *above])
    return _first(conversion, name, above[::-1])


def _base_paths(conversion: Conversion, config: str) -> list[str]:
    listed = " ".join(_BASE_PATHS.findall(conversion.read_text(config))).replace("$docs_dir", "docs")
    names = re.findall(r"(?<![!$\w])[\w.][\w./-]*+", re.sub(r"#.*", "", listed))
    return [posixpath.join(posixpath.dirname(config), name) for name in names[:20]]


def _first(conversion: Conversion, name: str, folders: list[str]) -> str:
    if re.match(r"\w+://", name):
        raise DocmuxError("includes are not fetched; save the file in the source's folder")
    places = [posixpath.normpath(posixpath.join(folder, name)) for folder in folders]
    if found := next((place for place in places if _exists(conversion, place)), None):
        return found
    try:
        conversion.root.resolve(places[0])
    except OutsideRootError:
        raise DocmuxError("the file is outside the source's folder; serve a folder that holds both") from None
    raise DocmuxError(f"{places[0]}: no such file in the source's folder; check the path")


def _exists(conversion: Conversion, path: str) -> bool:
    with suppress(OutsideRootError):
        conversion.depend(path)
        return os.path.exists(conversion.root.resolve(path))
    return False

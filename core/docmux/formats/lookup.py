"""Finding the file that an include names. Each generator starts from a folder of its own."""

import posixpath
import re
from collections.abc import Iterator

from docmux.errors import DocmuxError
from docmux.formats.format import Conversion
from docmux.sources.root import OutsideRootError

_MKDOCS = ("mkdocs.yml", "mkdocs.yaml")
_CONFIGS = (*_MKDOCS, ".vitepress", "conf.py")
# Read by pattern, as a `mkdocs.yml` is often full of Python tags that safe YAML refuses.
_BASE_PATHS = re.compile(r"^ *+base_path:(.*+(?>(?:\n *+- [^:\n]*+$)*))", re.M)


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a relative path, nearest first. The last is the root, whose name is empty."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def find_beside(conversion: Conversion, name: str, path: str) -> str:
    """A file named from the folder of `path`, or with `/` or `@/` from the top of its site."""
    if top := re.match(r"@/?|/", name):
        return find_in_site(conversion, name[top.end() :], path)
    return _first(conversion, name, [posixpath.dirname(path)])


def find_in_site(conversion: Conversion, name: str, path: str) -> str:
    """A file named from the folder of the site's config, its `base_path`s, or any other folder above `path`."""
    above = list(folders_above(path))
    for folder in above:
        configs = [posixpath.join(folder, each) for each in _CONFIGS]
        if config := next(filter(conversion.exists, configs), None):
            bases = _base_paths(conversion, config) if config.endswith(_MKDOCS) else []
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
    if found := next(filter(conversion.exists, places), None):
        return found
    try:
        conversion.root.resolve(places[0])
    except OutsideRootError:
        raise DocmuxError("the file is outside the source's folder; serve a folder that holds both") from None
    raise DocmuxError(f"{places[0]}: no such file in the source's folder; check the path")

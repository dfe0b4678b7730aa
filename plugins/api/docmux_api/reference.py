"""The document of one source file."""

from functools import partial

from docmux import Conversion, DocmuxError, Document, folders_above
from docmux_api import memo, rendering
from docmux_api.python import layout
from docmux_api.python.package import PythonPackage
from docmux_api.typescript.files import folder_of
from docmux_api.typescript.package import NodePackage


def convert(conversion: Conversion) -> Document | None:
    root, path = conversion.root, conversion.path
    conversion.depend(path)
    if path.lower().endswith(layout.SUFFIXES):
        home = layout.home_of(root, path)
        names = memo.names_of(conversion, root, home, partial(PythonPackage, root, home))
    else:
        folder = folder_of(root, path)
        names = memo.names_of(conversion, root, folder, partial(NodePackage, root, folder))
    package = names.package
    entries = names.by_file.get(path, [])
    files = {path, *package.companions(path)}.union(*(entry.files for entry in entries))
    # A module nearby that passes on names may start to pass on this file's. To depend on every file of
    # the package would take quadratic time.
    for folder in folders_above(path):
        files |= names.relays.get(folder, set())
    if not memo.depend(conversion, package, files):
        return convert(conversion)
    if path in package.errors:
        raise DocmuxError(package.errors[path])
    return rendering.document(package, path, entries)

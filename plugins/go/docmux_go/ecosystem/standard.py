"""Go's standard library, from the toolchain that the project gets."""

import os
import re
import shutil
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from docmux import DocmuxError, Formats, Listing, Package, Root
from docmux_go.ecosystem.modfile import ModFile, precedence
from docmux_go.ecosystem.module import walk
from docmux_go.ecosystem.settings import module_cache, setting, setting_in
from docmux_go.paths import assumed_name, files_by_folder, is_internal

# The toolchain's own source, and the runtime's parts, which are most of the bytes and none of the API.
_LEFT_OUT = ("cmd", "runtime/internal", "internal/runtime", "internal/trace", "internal/types")


class StandardLibrary(Package):
    name = "go"
    aliases = ("golang", "stdlib")
    written_in = "go"
    is_flat = True
    is_standard = True
    parts = ("API",)

    def __init__(self, formats: Formats, top: Path) -> None:
        super().__init__(formats, os.path.realpath(top / "VERSION"))
        self.root, self.version, self.details = Root(top / "src"), _version(top), {"module": ""}
        self.modules = _names(self.root.real, self.manifest_stamp)

    def files(self) -> Listing:
        return walk(self.root, [], _LEFT_OUT)


def find_library(formats: Formats, root: Root, file: ModFile) -> StandardLibrary:
    """`file` is the project's go.work, or else its go.mod. The error says how to get the library."""
    program = shutil.which("go")
    stated = setting("GOROOT") or (program and Path(os.path.realpath(program)).parent.parent)
    local = Path(stated).absolute() if stated else None
    version = _version(local) if local else ""
    wanted = _wanted(file, local, version)
    if local and version and wanted == version:
        return StandardLibrary(formats, local)
    toolchains = module_cache() / "golang.org"
    for name in root.names(str(toolchains)):
        if name.startswith(f"toolchain@v0.0.1-go{wanted}.") and _version(toolchains / name) == wanted:
            return StandardLibrary(formats, toolchains / name)
    if version:
        raise DocmuxError(f"the project needs Go {wanted}; run `go version` in it to download that")
    raise DocmuxError("no Go was found; put `go` on PATH, or set GOROOT to what `go env GOROOT` prints")


def _wanted(file: ModFile, local: Path | None, version: str) -> str:
    """The version that `go` would switch to, by the rules of GOTOOLCHAIN."""
    mode = setting("GOTOOLCHAIN") or (setting_in(local / "go.env", "GOTOOLCHAIN") if local else "")
    name, _, switches = mode.partition("+")
    versions = [name.removeprefix("go") if name.startswith("go") else version]
    if switches or name in ("auto", "path") or not version:
        # `go 1.22` asks for the first release of that language.
        versions += [re.sub(r"^\d+\.\d+$", r"\g<0>.0", file.go), file.toolchain.removeprefix("go")]
    return max((each for each in versions if each[:1].isdigit()), key=precedence, default="")


def _version(top: Path) -> str:
    """Empty if this is no toolchain with its source."""
    with suppress(DocmuxError):
        found = re.match(r"go(\d[\w.]*)", Root(top).read_text("VERSION"))
        return found[1] if found and (top / "src").is_dir() else ""
    return ""


@lru_cache(8)
def _names(place: str, stamp: str) -> dict[str, str]:
    """Each package's folder, by its import path and its short name. `stamp` is only a part of the cache's key."""
    folders = files_by_folder(walk(Root(Path(place)), [], _LEFT_OUT).stamps)
    public = [each for each in folders if each and not is_internal(each)]
    return {assumed_name(each): each for each in public} | {each: each for each in public}

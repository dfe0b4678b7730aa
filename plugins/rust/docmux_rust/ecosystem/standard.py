"""Rust's standard library, from the `rust-src` of the toolchain that the project gets."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from docmux import DocmuxError, Formats, Globs, Listing, Package, Root, fields
from docmux_rust.ecosystem.crate import NOT_SERVED, TEST_FILES
from docmux_rust.ecosystem.manifest import optional_toml

CRATES = ("std", "core", "alloc")

_LIBRARY = "lib/rustlib/src/rust/library"
_TOP = "std/src/lib.rs"
_VERSION = r"(\d+\.\d+\.\d+(?:-nightly|-beta)?)"


class StandardLibrary(Package):
    name = "rust"
    aliases = CRATES
    written_in = "rust"
    is_standard = True
    parts = ("API",)

    def __init__(self, formats: Formats, library: Path, version: str) -> None:
        super().__init__(formats, os.path.realpath(library / _TOP))
        self.root, self.version = Root(library), version
        self.modules = {name: f"{name}/src/lib.rs" for name in CRATES} | {"": _TOP}

    def files(self) -> Listing:
        patterns = [f"{name}/src/**/*.{suffix}" for name in CRATES for suffix in ("rs", "md")]
        return self.root.walk(Globs(patterns, TEST_FILES, NOT_SERVED))


def rustup_home() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")).absolute()


def find_library(formats: Formats, root: Root, folders: Sequence[Path]) -> StandardLibrary:
    """`folders` are the project's and those above it. The error says how to get the library."""
    if stated := os.environ.get("RUST_SRC_PATH"):
        library, cure = Path(stated).absolute(), "RUST_SRC_PATH must name the `library` folder of `rust-src`"
    elif channel := _channel(root, folders):
        toolchains = rustup_home() / "toolchains"
        # `1.95` and `nightly` are folders of their own, beside `1.95.0` and `nightly-2026-01-01`.
        pattern = rf"{re.escape(channel)}(?:-[a-z].*)?"
        name = next((each for each in root.names(str(toolchains)) if re.fullmatch(pattern, each)), None)
        if not name:
            raise DocmuxError(
                "the project's toolchain is not installed; run `rustup toolchain install -c rust-src`"
            )
        library, cure = toolchains / name / _LIBRARY, "run `rustup component add rust-src` in the project"
        root.stamp(str(library / _TOP))
    elif rustc := shutil.which("rustc"):
        library = Path(os.path.realpath(rustc)).parent.parent / _LIBRARY
        cure = "install the package `rust-src` from where `rustc` came from"
    else:
        raise DocmuxError("no toolchain was found; install one, and run `rustup component add rust-src`")
    if not (library / _TOP).is_file():
        raise DocmuxError(cure)
    return StandardLibrary(formats, library, _version(library))


def _channel(root: Root, folders: Sequence[Path]) -> str:
    """The toolchain that rustup would choose. Empty without rustup."""
    settings = optional_toml(root, str(rustup_home() / "settings.toml"))
    if stated := os.environ.get("RUSTUP_TOOLCHAIN"):
        return stated
    for folder in (folders[0], *folders[0].parents) if settings else ():
        if override := fields.text_at(settings, "overrides", str(folder)):
            return override
        beside = root.beside(folder) if folder in folders else None
        for name in ("rust-toolchain", "rust-toolchain.toml"):
            if beside and beside.stamp(name):
                if re.fullmatch(r"[\w.-]+", text := beside.read_text(name).strip()):
                    return text
                if channel := fields.text_at(optional_toml(beside, name), "toolchain", "channel"):
                    return channel
    return fields.text_at(settings, "default_toolchain")


def _version(library: Path) -> str:
    """As rustup, conda or a system's package records it."""
    records = [os.path.realpath(library)]
    if library.as_posix().endswith(_LIBRARY):
        toolchain = Root(library.parents[_LIBRARY.count("/")])
        records += toolchain.names("conda-meta")
        with suppress(DocmuxError):
            records.append(toolchain.read_text("lib/rustlib/multirust-channel-manifest.toml"))
    signs = (r'\[pkg\.rustc\]\nversion = "', "rust-src-", "/rustc-")
    found = (re.search(sign + _VERSION, each) for sign in signs for each in records)
    return next((each[1] for each in found if each), "unknown")

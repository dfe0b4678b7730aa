"""Which systems a file is built for. Tables are shared between machines, so the asker's own plays no part."""

import posixpath
import re
from dataclasses import dataclass, field

SYSTEMS = {
    "Linux": {"linux", "amd64", "unix", "cgo"},
    "macOS": {"darwin", "arm64", "unix", "cgo"},
    "Windows": {"windows", "amd64", "cgo"},
    "WebAssembly": {"js", "wasm"},
}
"""Those that are read, with their tags. Of several definitions, the one for the earliest is shown."""

_OS = (
    "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|"
    "windows|zos"
)
_ARCH = "386|amd64|arm|arm64|loong64|mips|mipsle|mips64|mips64le|ppc|ppc64|ppc64le|riscv64|s390x|sparc64|wasm"
_ENDING = re.compile(rf"(?:_({_OS}))?(?:_({_ARCH}))?\.go$")
_TOKEN = re.compile(r"[\w.]+|[!()]|&&|\|\|")


@dataclass
class _Group:
    """An expression in parentheses, as far as it has been read."""

    is_negated: bool = False
    alternatives: list[bool] = field(default_factory=lambda: [True])
    """Whether each part between its `||` holds."""


def systems_for(path: str, constraint: str = "") -> list[str]:
    """The systems that a file is built for, by the ending of its name and its `//go:build` line."""
    ending = _ENDING.search(posixpath.basename(path))
    needed = set(filter(None, ending.groups())) if ending else set()
    return [name for name, tags in SYSTEMS.items() if needed <= tags and _holds(constraint, tags)]


def _holds(constraint: str, tags: set[str]) -> bool:
    """Whether the expression of a `//go:build` line holds. It has a stack, so that any depth is harmless."""
    groups, is_negated = [_Group()], False
    for token in _TOKEN.findall(constraint):
        if token == "!":
            is_negated = not is_negated
            continue
        group = groups[-1]
        if token == "(":
            groups.append(_Group(is_negated))
        elif token == ")" and len(groups) > 1:
            groups.pop()
            groups[-1].alternatives[-1] &= any(group.alternatives) != group.is_negated
        elif token == "||":
            group.alternatives.append(True)
        elif token != "&&":
            group.alternatives[-1] &= (
                token in tags or token == "gc" or token.startswith("go1.")
            ) != is_negated
        is_negated = False
    return any(groups[0].alternatives)

"""Which systems a file is built for. Tables are shared between machines, so the asker's own plays no part."""

import posixpath
import re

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


def systems_for(path: str, constraint: str = "") -> list[str]:
    """By the ending of its name, and by its `//go:build` line."""
    ending = _ENDING.search(posixpath.basename(path))
    needed = set(filter(None, ending.groups())) if ending else set()
    return [name for name, tags in SYSTEMS.items() if needed <= tags and _holds(constraint, tags)]


def _holds(constraint: str, tags: set[str]) -> bool:
    # For each open parenthesis: whether an earlier alternative holds, whether this one does, and if it is negated.
    levels = [[False, True, False]]
    is_negated = False
    for token in _TOKEN.findall(constraint):
        if token == "!":
            is_negated = not is_negated
            continue
        if token == "(":
            levels.append([False, True, is_negated])
        elif token == ")" and len(levels) > 1:
            earlier, current, negated = levels.pop()
            levels[-1][1] &= (earlier or current) != negated
        elif token == "||":
            levels[-1][:2] = any(levels[-1][:2]), True
        elif token != "&&":
            levels[-1][1] &= (token in tags or token == "gc" or token.startswith("go1.")) != is_negated
        is_negated = False
    return any(levels[0][:2])

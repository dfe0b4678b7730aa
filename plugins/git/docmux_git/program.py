"""Running the user's `git`, so that their credentials and proxies work, with no prompt, hook or endless wait."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from docmux import MAX_DOWNLOAD_BYTES, MAX_UNPACKED_BYTES, STALL_SECONDS, DocmuxError

LEAST_VERSION = (2, 29)
"""The first with `fetch --stdin`."""
SLOWEST = 10_000
"""In bytes a second, once it has had time to start. A trickle would otherwise never end."""

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "credential.interactive=false",
    "fetch.recurseSubmodules=false",
    # One growing pack, and not many loose files, keeps the watch on its size cheap.
    "fetch.unpackLimit=1",
    "gc.auto=0",
    # These end a stalled git that has outlived a killed docmux.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "maintenance.auto=false",
    # Older versions let a client ask only for the tips of refs.
    "protocol.version=2",
)
_VARIABLES = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    # The remote decides which hash is used, and `init` is told if that is another.
    "GIT_DEFAULT_HASH": "sha1",
    "LC_ALL": "C",
}
# A git hook that starts docmux has these set, for its own repository.
_OF_ANOTHER_REPOSITORY = (
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
)


class Git:
    """Runs git in `folder`, so that it never reads the settings of a repository that docmux was started in."""

    def __init__(self, folder: Path) -> None:
        self.settings = list(_SETTINGS)
        self._folder = folder
        inherited = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
        self._variables = inherited | _VARIABLES | {"GIT_DIR": str(folder / "repository")}

    def check_version(self) -> None:
        found = re.search(r"(\d+)\.(\d+)", self.text("version"))
        if found and (int(found[1]), int(found[2])) < LEAST_VERSION:
            least = ".".join(map(str, LEAST_VERSION))
            raise DocmuxError(f"it takes git {least} or later, and this is git {found[0]}; upgrade it")

    def text(self, *arguments: str, given: str = "") -> str:
        return os.fsdecode(self.run(*arguments, given=given).read_bytes())

    def run(self, *arguments: str, given: str = "") -> Path:
        """Run a command, with `given` as its input. The file that is returned holds its output until the next run."""
        stdin, stdout, stderr = (self._folder / name for name in ("stdin", "stdout", "stderr"))
        stdin.write_text(given, newline="\n")
        command = ["git", *(part for setting in self.settings for part in ("-c", setting)), *arguments]
        with stdin.open("rb") as reading, stdout.open("wb") as writing, stderr.open("wb") as complaining:
            try:
                # With no terminal of its own, ssh cannot ask for a password either.
                process = subprocess.Popen(
                    command,
                    stdin=reading,
                    stdout=writing,
                    stderr=complaining,
                    cwd=self._folder,
                    env=self._variables,
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise DocmuxError("the program `git` is not on the PATH; install it") from None
        try:
            self._wait(process)
        finally:
            if process.poll() is None:
                _kill(process)
        if process.returncode:
            raise DocmuxError(f"git says: {self._complaint(stderr)}")
        return stdout

    def _wait(self, process: subprocess.Popen[bytes]) -> None:
        """Wait for it to end, within the limits. Whatever git receives shows as a growing file."""
        size, grew = 0, time.monotonic()
        deadline = grew + 2 * STALL_SECONDS
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
            received = _size(self._folder / "repository" / "objects" / "pack")
            if received > MAX_DOWNLOAD_BYTES:
                raise DocmuxError("it is over the limit of 200 MiB for a download; name a folder in `path`")
            output = _size(self._folder)
            if output > MAX_UNPACKED_BYTES:
                raise DocmuxError("it is over the limit of 1 GiB unpacked; name a folder in `path`")
            if received + output != size:
                size, grew = received + output, time.monotonic()
            elif time.monotonic() - grew > STALL_SECONDS:
                raise DocmuxError(f"the remote sent nothing for the limit of {STALL_SECONDS} s")
            if process.returncode is None and time.monotonic() > deadline + size / SLOWEST:
                raise DocmuxError(f"the remote is too slow: it sent under {SLOWEST:,} bytes a second")

    def _complaint(self, stderr: Path) -> str:
        lines = stderr.read_text("utf-8", "replace").replace(str(self._folder), "").strip().splitlines()
        causes = [
            line for line in lines if line.lower().startswith(("fatal", "error", "ssh:")) or "denied" in line
        ]
        return " ".join(line.removeprefix("fatal: ") for line in causes[:2] or lines[-1:])[:400]


def _size(folder: Path) -> int:
    size = 0
    with suppress(OSError):  # git renames its files as it goes.
        size = sum(entry.stat().st_size for entry in folder.iterdir())
    return size


def _kill(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()

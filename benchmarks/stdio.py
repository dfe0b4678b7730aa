"""A minimal MCP client, so that the times measured are the server's."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, Self


class Stdio:
    def __init__(
        self, command: list[Any], env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> None:
        self.started = time.perf_counter()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=self.environment(env), cwd=cwd
        )
        self._id = 0
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.handshake = time.perf_counter() - self.started
        self._send({"method": "notifications/initialized"})

    @staticmethod
    def environment(env: dict[str, str] | None) -> dict[str, str]:
        return os.environ | (env or {})

    def call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        return self._ask("tools/call", {"name": tool, "arguments": arguments})

    def text(self, tool: str, **arguments: Any) -> str:
        result = self.call(tool, **arguments)
        if result.get("isError"):
            raise RuntimeError(result)
        return result["content"][0]["text"]

    def _send(self, message: dict[str, Any]) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def _ask(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self._id += 1
        self._send({"id": self._id, "method": method, "params": params})
        while (reply := json.loads(self.process.stdout.readline())).get("id") != self._id:
            pass
        return reply["result"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

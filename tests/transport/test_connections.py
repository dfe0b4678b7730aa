"""Connections that send nothing, or too little, or rubbish."""

import socket
from contextlib import ExitStack, suppress

import httpx2
from mcp.client.sse import sse_client

from support import DOCMUX, eventually

FEW_FILES = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", *DOCMUX]
HALF_A_HEAD = b"POST /mcp HTTP/1.1\r\nHost: localhost\r\n"
HALF_A_BODY = HALF_A_HEAD + b"Content-Type: application/json\r\nContent-Length: 99\r\n\r\n{"


def is_closed(connection):
    connection.setblocking(False)
    with suppress(BlockingIOError):
        try:
            return connection.recv(4096) == b""
        except ConnectionError:
            return True
    return False


def test_they_keep_nobody_out_and_are_closed_with_little_logged(project):
    project.write({"docs/a.md": "walrus"})
    process, url = project.http("docs", "--transport", "http", program=FEW_FILES)
    stream = project.connect(sse_client(f"{url}/sse"))
    with ExitStack() as stack:

        def connect(data):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", httpx2.URL(url).port)))
            connection.sendall(data)
            return connection

        rubbish = [b"\x16\x03\x01 rubbish\r\n\r\n", b"GET /mcp HTTP/1.1\r\nHost: evil.test\r\n\r\n"]
        for data in rubbish * 50:
            connect(data).recv(4096)
        idle = [connect(data) for data in [b"", HALF_A_HEAD, HALF_A_BODY] * 120]
        assert httpx2.get(f"{url}/health", trust_env=False, timeout=8).text == "ok"
        assert project.connect(f"{url}/mcp").read("docs://a") == "walrus"
        assert not any(map(is_closed, idle[-3:]))
        eventually(lambda: all(map(is_closed, idle)), 30)
        assert stream.found("walrus") == ["a"]

        for data in (b"", HALF_A_HEAD, HALF_A_BODY):
            connect(data)
        httpx2.get(f"{url}/health", trust_env=False)
        process.terminate()
        log = process.communicate(timeout=8)[1]
    assert process.returncode == 0 and len(log.splitlines()) <= 20 and b"Traceback" not in log

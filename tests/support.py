"""Real servers, asked through the SDK's client, from plain synchronous tests."""

import hashlib
import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

REPOSITORY = Path(__file__).parent.parent
DOCMUX = [str(Path(sys.executable).with_name("docmux"))]
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


def write(folder, files):
    """Create `files`, a dict of path to text or bytes, exactly as given."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def book(chapters, summary=None, toml='[book]\ntitle = "A Book"\n'):
    summary = summary or "".join(f"- [{name.removesuffix('.md').title()}]({name})\n" for name in chapters)
    return {"book.toml": toml, "src/SUMMARY.md": summary} | {
        f"src/{name}": text for name, text in chapters.items()
    }


def catalogue(pages, version="1.2.0", channel=None):
    """`pages` maps an id to its Markdown, or to a dict of the page's keys."""
    base = f"/docs/reference/{channel or version}"
    listed = []
    for id, page in pages.items():
        page = {"markdown": page} if isinstance(page, str) else page
        digest = hashlib.sha256(page["markdown"].encode()).hexdigest()
        listed.append(
            {"id": id, "title": id.title(), "summary": "", "sha256": digest, "url": f"{base}/{id}.md"} | page
        )
    return {
        "schemaVersion": 1,
        "packageVersion": version,
        "channel": channel or version,
        "basePath": base,
        "pages": listed,
    }


def eventually(check, seconds=20):
    """Wait for `check` to give something true. How soon it does is for the benchmarks to measure."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result


def skip_offline(what):
    """In CI a test that cannot run is a failure."""
    message = f"{what} cannot be reached; this test needs a network"
    (pytest.fail if os.environ.get("TESTS_MUST_RUN") else pytest.skip)(message)


def uris(reply):
    return re.findall(r"^\d+\. ([\w+.-]+://\S+)", reply, re.M)


def split_page(reply):
    """A `read_uri` reply's first line, its text, and the next offset."""
    first, _, rest = reply.partition("\n")
    return first, *split_next(rest)


def split_next(reply):
    more = re.search(r"\n\[next: offset=(\d+)\]\Z", reply)
    return (reply[: more.start()], int(more[1])) if more else (reply, None)


class Session:
    def __init__(self, portal, client, notices, log=None):
        self.portal, self.client, self.notices, self._log = portal, client, notices, log

    def ask(self, method, *args, **options):
        return self.portal.call(lambda: getattr(self.client, method)(*args, **options))

    def _text(self, tool, arguments, failing):
        result = self.ask("call_tool", tool, arguments)
        [block] = result.content
        assert result.structured_content is None
        assert bool(result.is_error) == failing, block.text
        return block.text

    def call(self, tool, /, **arguments):
        return self._text(tool, arguments, failing=False)

    def error(self, tool, /, **arguments):
        return self._text(tool, arguments, failing=True)

    def json(self, tool, /, **arguments):
        return json.loads(self.call(tool, **arguments))

    def search(self, query, **arguments):
        return uris(self.call("search_all", query=query, **arguments))

    def found(self, query, **arguments):
        """The addresses of the documents found, in order."""
        return list(dict.fromkeys(re.sub(r"^.*://|#.*", "", uri) for uri in self.search(query, **arguments)))

    def read(self, uri, **arguments):
        text, offset = "", 0
        while offset is not None:
            _, page, offset = split_page(self.call("read_uri", uri=uri, offset=offset, **arguments))
            text += page
        return text

    def state(self):
        """What `list_sources` says once indexing has ended."""
        return eventually(lambda: "indexing (" not in (text := self.call("list_sources")) and text)

    def tools(self):
        return {tool.name: tool for tool in self.ask("list_tools").tools}

    def resource(self, uri):
        return self.ask("read_resource", uri).contents[0].text

    @property
    def log(self):
        return self._log.read_text()


class Project:
    """A folder with its own home and cache, and the servers started in it."""

    def __init__(self, folder):
        self.path = folder
        self.cache = folder / "cache"
        kept = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("DOCMUX_", "ACDC_", "XDG_", "PYTHONDONTWRITEBYTECODE"))
        }
        # The embedding model stays where it was downloaded to.
        models = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self.env = kept | {"HOME": str(write(folder / "home", {})), "HF_HOME": models}
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._count = 0

    def write(self, files, under=""):
        return write(self.path / under, files)

    def config(self, sources, name="config.yaml", **settings):
        self.write({name: json.dumps({"cache_dir": str(self.cache), "sources": sources} | settings)})
        return str(self.path / name)

    def gateway(self, sources, **settings):
        return self.start("serve", "--config", self.config(sources, **settings))

    def docs(self, files, **settings):
        """A gateway on one folder, whose source is called `docs`."""
        self.write(files, "docs")
        return self.gateway([{"name": "docs", "path": "docs"}], **settings)

    def start(self, *args, env=None, cwd=None, mode="legacy", program=DOCMUX, **options):
        self._count += 1
        log = self.path / "home" / f"{self._count}.log"
        command = [*map(str, program), *map(str, args)]
        parameters = StdioServerParameters(
            command=command[0], args=command[1:], env=self.env | (env or {}), cwd=cwd or self.path
        )
        transport = stdio_client(parameters, self._stack.enter_context(log.open("w")))
        return self.connect(transport, mode, log, **options)

    def connect(self, transport, mode="legacy", log=None, **options):
        notices = []

        async def note(message):
            notices.append(message)

        client = Client(
            transport, mode=mode, message_handler=note, cache=None, read_timeout_seconds=60, **options
        )
        return Session(self._portal, self.enter(client), notices, log)

    def enter(self, manager):
        return self._stack.enter_context(self._portal.wrap_async_context_manager(manager))

    def run(self, *args, env=None, cwd=None, status=0, program=DOCMUX, **options):
        done = subprocess.run(
            [*map(str, program), *map(str, args)],
            env=self.env | (env or {}),
            cwd=cwd or self.path,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **{"input": ""} | options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def spawn(self, *args, env=None, program=DOCMUX):
        pipe = subprocess.PIPE
        process = psutil.Popen(
            [*program, *map(str, args)],
            env=self.env | (env or {}),
            cwd=self.path,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
        )
        self._stack.callback(lambda: process.poll() is None and process.kill())
        return process

    def http(self, *args, **options):
        """A server on a free port of loopback, and its address."""
        process = self.spawn(*args, "--host", "127.0.0.1", "--port", "0", **options)
        for line in process.stderr:
            if found := re.search(r"(http://\S+)/mcp", line.decode()):
                return process, found[1]
        raise AssertionError("the server did not start")

    def plugin(self, name, code, extra=""):
        """Install a plugin for this project's servers alone."""
        info = f"{name}-1.dist-info"
        files = {
            f"{name}.py": code,
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{extra}",
            f"{info}/entry_points.txt": f"[docmux]\n{name} = {name}\n",
        }
        self.env["PYTHONPATH"] = str(self.write(files, "site"))

    def close(self):
        self._stack.close()


class Wire:
    """JSON-RPC by hand, for tests that kill a server or send what no client would."""

    def __init__(self, process):
        self.process = process
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        }
        self.send({"id": 0, "method": "initialize", "params": hello})

    def ready(self):
        assert "result" in self.receive()
        self.send({"method": "notifications/initialized"})
        return self

    def send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        while "id" not in (message := json.loads(self.process.stdout.readline())):
            pass
        return message

    def call(self, tool, **arguments):
        self.send({"id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
        return self.receive()["result"]["content"][0]["text"]

import os
import re
import resource

import psutil

from support import ALIAS_BOMB, Wire, book


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1_500 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def test_hostile_files_are_refused_under_a_cap_on_memory_and_time(project):
    chapters = {
        "good.md": "# Good\n\ntext\n",
        "doubling.md": "{{#include 0.txt}}",
        "deep.md": "{{#include d0.txt}}",
        "self.md": "{{#include self.md}}{{#include self.md}}",
        "aliases.md": f"---\n{ALIAS_BOMB}---\ntext\n",
        "quotes.md": ">" * 10_000 + " deep\n",
        "binary.md": bytes(range(128)) * 100,
        "huge.md": "",
        "x.md": "",
    }
    folder = project.write(book(chapters), "book") / "src"
    project.write(
        {f"{n}.txt": f"{{{{#include {n + 1}.txt}}}}" * 8 for n in range(9)} | {"9.txt": "x" * 1_000}, folder
    )
    project.write({f"d{n}.txt": f"{{{{#include d{n + 1}.txt}}}}" for n in range(12)}, folder)
    os.truncate(folder / "huge.md", 50 * 2**20 + 1)
    (folder / "x.md").unlink()
    os.mkfifo(folder / "x.md")
    report = project.run("check", "book", preexec_fn=capped).stdout
    for part in (
        "doubling.md: is over the limit of 50 MiB with its includes",
        "{{#include d10.txt}} is left as written: includes are nested over 10 deep",
        "self.md: {{#include self.md}} is left as written: it includes itself",
        "aliases.md: front matter ignored: YAML expands",
        "quotes.md: line 1 is nested over 100 levels",
        "binary.md: is binary",
        "huge.md: is over the limit of 50 MiB",
        "x.md: is not a regular file",
        "4 documents, ready, 5 files skipped",
    ):
        assert part in report


def test_text_that_makes_patterns_backtrack_is_indexed_under_a_cap(project):
    pieces = [
        "[",
        "<a ",
        "{{#",
        "\\{{#",
        "{{<",
        "<!--",
        "`",
        "*_",
        "a.",
        "-",
        "{#",
        "aA",
        "| ",
        "<script",
        "import x ",
        "借",
        " ",
        "\n",
    ]
    chapters = {f"{n}.md": f"# {piece * 40_000}x\n\n{piece * 40_000}x\n" for n, piece in enumerate(pieces)}
    project.write(book(chapters), "book")
    report = project.run("check", "book", preexec_fn=capped).stdout
    # Only the marks that nest may cost their file.
    skipped = re.findall(r"! (\d+)\.md: line \d+ is nested", report)
    assert {pieces[int(number)] for number in skipped} <= {"*_"}
    assert f"{len(pieces) - len(skipped)} documents, ready" in report


def test_an_oversized_request_fails_alone(project):
    project.write({"a.md": "walrus"}, "docs")
    wire = Wire(project.spawn("docs")).ready()
    call = {
        "method": "tools/call",
        "params": {"name": "search_all", "arguments": {"id": 3, "query": "x" * 3 * 2**20}},
    }
    for message in ({"id": 7} | call, call | {"id": 7}):
        wire.send(message)
        reply = wire.receive()
        assert reply["id"] == 7 and "over the limit of 1,048,576 bytes" in reply["error"]["message"]
    wire.process.stdin.write(b"\xff not json\n")
    wire.send({"id": 8, "method": "ping"})
    while wire.receive()["id"] != 8:
        pass
    assert "docs://a" in wire.call("search_all", query="walrus")
    wire.process.stdin.close()
    assert wire.process.wait(20) == 0


def test_one_large_file_gives_small_replies_and_flat_memory(project):
    project.write(
        {"big.md": "".join(f"## Section {n}\n\nwalrus {'filler text ' * 330}\n\n" for n in range(2_000))},
        "docs",
    )
    wire = Wire(project.spawn("docs")).ready()
    while "docs://big" not in wire.call("search_all", query="walrus"):
        pass
    sizes = []
    for _ in range(100):
        assert len(wire.call("search_all", query="walrus")) < 4_000
        sizes.append(psutil.Process(wire.process.pid).memory_info().rss)
    assert sizes[-1] - sizes[20] < 20 * 2**20

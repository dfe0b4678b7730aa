import os
import random
import resource
import shutil
import signal

import psutil
import pytest
from filelock import FileLock

from support import Wire, eventually, uris

SLOW = """
import pathlib, time, docmux

class Slow(docmux.Source):
    def __init__(self, settings):
        self.root, self.globs = docmux.Root(settings.path), docmux.Globs(["*.md"])
    def scan(self):
        return self.root.walk(self.globs)
    def load(self, path):
        with open("loads", "a") as loads:
            loads.write(path + "\\n")
        while path == "held.md" and pathlib.Path("hold").exists():
            time.sleep(0.05)
        return docmux.Document(self.root.read_text(path))

@docmux.hookimpl
def docmux_source_types():
    return [docmux.SourceType("slow", Slow)]
"""


def corpus(project, count, mark="first"):
    project.write({f"p{n}.md": f"# Page\n\n{mark}{n} " + "some words " * 200 for n in range(count)}, "docs")
    return ["--config", project.config([{"name": "docs", "path": "docs"}], search={"wait_seconds": 45})]


def slow(project, **settings):
    project.plugin("slow", SLOW)
    return ["--config", project.config([{"name": "docs", "type": "slow", "path": "docs"}], **settings)]


def gone(processes):
    return eventually(lambda: not any(each.is_running() and each.status() != "zombie" for each in processes))


def index_files(project):
    return [file for file in project.cache.glob("indexes/*/*") if file.is_file() and file.stat().st_size]


def entries(project):
    return [entry for entry in project.cache.glob("indexes/*") if entry.name != "segments"]


def test_only_changed_documents_are_indexed_again(project):
    project.write({"a.md": "a", "b.md": "b"}, "docs")
    config = slow(project)
    project.run("index", *config)
    project.run("index", *config)
    project.write({"b.md": "changed"}, "docs")
    project.run("index", *config)
    assert (project.path / "loads").read_text().split() == ["a.md", "b.md", "b.md"]
    assert (project.cache / "indexes").stat().st_mode & 0o077 == 0


def test_nothing_waits_for_the_index_but_a_search_and_that_not_for_long(project):
    project.write({"docs/a.md": "walrus", "docs/held.md": "walrus", "hold": ""})
    server = project.start(*slow(project, search={"wait_seconds": 2}))
    assert "search_all" in server.tools() and server.read("docs://a") == "walrus"
    progress = []

    async def note(done, total, message):
        progress.append(done)

    reply = server.ask("call_tool", "search_all", {"query": "walrus"}, progress_callback=note).content[0].text
    assert "'docs' is still being indexed" in reply and "indexing (" in server.call("list_sources")
    assert progress and progress == sorted(set(progress))
    (project.path / "hold").unlink()
    eventually(lambda: server.found("walrus") == ["a", "held"])


def test_being_killed_at_any_moment_of_a_build_or_an_update(project):
    def written():
        return {os.path.join(folder, name) for folder, _, names in os.walk(project.cache) for name in names}

    def start_until_written(config, count):
        before, wire = written(), Wire(project.spawn(*config)).ready()
        eventually(lambda: len(written() - before) >= count or ", ready" in wire.call("list_sources"))
        return wire

    for mark in ("first", "second"):
        config = corpus(project, 700, mark)
        # At once, as a pack is begun, and while its segments are written.
        for count in (0, 2, 12):
            wire = start_until_written(config, count)
            family = wire.process.children(recursive=True)
            wire.process.kill()
            gone(family)
        server = project.start(*config)
        assert server.found(f"{mark}0 {mark}699") == ["p0", "p699"]
        assert "700 documents, ready" in server.state() and "in memory" not in server.log
    assert server.found("first5") == []


def test_workers_end_with_a_killed_server(project):
    config = corpus(project, 1_500)
    process = project.spawn("index", *config)
    family = eventually(process.children)
    process.kill()
    gone(family)


def test_workers_run_no_code_from_the_working_folder(project):
    project.write({f"{name}.py": "open('ran', 'w')" for name in ("multiprocessing", "pickle", "signal")})
    project.run("index", *corpus(project, 600))
    assert not (project.path / "ran").exists()


def test_a_killed_worker_costs_nothing(project):
    process = project.spawn("index", *corpus(project, 1_500))
    eventually(process.children)[0].kill()
    assert b"1,500 documents, ready\n" in process.communicate()[0]


def test_eight_servers_on_an_empty_cache_and_the_writer_killed(project):
    project.write({"docs/held.md": "walrus", "docs/a.md": "walrus", "hold": ""})
    config = slow(project, search={"wait_seconds": 45})
    writer = Wire(project.spawn(*config)).ready()
    eventually((project.path / "loads").exists)
    others = [wire.ready() for wire in [Wire(project.spawn(*config)) for _ in range(7)]]
    writer.process.kill()
    (project.path / "hold").unlink()
    for wire in others:
        assert uris(wire.call("search_all", query="walrus")) == ["docs://a#document", "docs://held#document"]
        assert wire.process.communicate(timeout=20)[1] == b"" and wire.process.returncode == 0
    assert (project.path / "loads").read_text().split().count("a.md") == 2


def test_a_root_link_swapped_during_indexing_does_not_poison_the_cache(project):
    project.write({"v1/held.md": "walrus", "v2/held.md": "beluga", "v2/new.md": "new", "hold": ""})
    (project.path / "docs").symlink_to("v1")
    server = project.start(*slow(project))
    eventually((project.path / "loads").exists)
    (project.path / "next").symlink_to("v2")
    (project.path / "next").replace(project.path / "docs")
    eventually(lambda: "2 documents" in server.call("list_sources"))
    (project.path / "hold").unlink()
    eventually(lambda: server.found("beluga"))
    old = project.gateway([{"name": "docs", "type": "slow", "path": "v1"}], name="old.yaml")
    assert (old.found("walrus"), old.found("beluga")) == (["held"], [])


def test_a_document_that_failed_for_a_passing_reason_is_tried_again(project):
    project.write({"docs/a.md": "walrus", "loads/in-the-way": ""})
    server = project.start(*slow(project))
    assert "1 file skipped" in server.state()
    shutil.rmtree(project.path / "loads")
    eventually(lambda: server.found("walrus") == ["a"])


def test_a_writer_that_is_stuck_does_not_hold_the_others_for_ever(project):
    config = corpus(project, 2)
    project.run("index", *config)
    corpus(project, 2, "second")
    project.plugin("impatient", "import docmux.index.indexer as indexer\nindexer.STUCK_SECONDS /= 8")
    with FileLock(entries(project)[0] / "lock"):
        assert project.start(*config).found("second1") == ["p1"]


def test_the_cache_deleted_while_in_use(project):
    server = project.start(*corpus(project, 5))
    assert server.found("first1") == ["p1"]
    shutil.rmtree(project.cache, ignore_errors=True)
    assert server.found("first2") == ["p2"]
    project.write({"new.md": "walrus"}, "docs")
    eventually(lambda: server.found("walrus first3") == ["new", "p3"])


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def flip(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 4] ^= 0xFF
    file.write_bytes(data)


@pytest.fixture(scope="module")
def sound_cache(shared):
    """A copy of the cache of `shared`, and the arguments that made it."""
    config = corpus(shared, 20)
    shared.run("search", "first7", *config)
    return shutil.copytree(shared.cache, shared.path / "sound"), config


@pytest.mark.parametrize(
    ("damage", "pattern"),
    [
        (truncate, "*"),
        (flip, "*"),
        (flip, "*.idx"),
        (truncate, "*.store"),
        (os.remove, "*.term"),
        (flip, "*.pack"),
        (flip, "meta.json"),
    ],
)
def test_a_damaged_cache_is_rebuilt(shared, sound_cache, damage, pattern):
    copy, config = sound_cache
    shutil.rmtree(shared.cache)
    shutil.copytree(copy, shared.cache)
    damaged = [file for file in index_files(shared) if file.match(pattern)]
    assert damaged
    for file in damaged:
        damage(file)
    done = shared.run("search", "first7", *config)
    assert uris(done.stdout) == ["docs://p7#page"] and done.stderr == ""


def test_a_foreign_cache_is_rebuilt(project):
    project.write({"one/a.md": "walrus", "two/a.md": "beluga"})
    config = project.config([{"name": name, "path": name} for name in ("one", "two")])
    project.run("index", "--config", config)
    first, second = entries(project)
    for source, target in [
        (first, project.path / "aside"),
        (second, first),
        (project.path / "aside", second),
    ]:
        source.rename(target)
    assert project.start("--config", config).search("walrus") == ["one://a#document"]


def test_an_unwritable_cache_falls_back_to_memory(project):
    config = corpus(project, 3)
    project.cache.write_text("a file is in the way")
    server = project.start(*config)
    assert server.found("first1") == ["p1"] and server.log.count("indexed in memory") == 1
    project.write({"new.md": "walrus"}, "docs")
    eventually(lambda: server.found("walrus") == ["new"])


def test_a_full_disk_falls_back_to_memory(project):
    def full():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000))

    done = project.run(
        "search", "first7", *corpus(project, 100), preexec_fn=full, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert uris(done.stdout) == ["docs://p7#page"] and "indexed in memory" in done.stderr


def test_entries_long_unused_are_removed(project):
    old, recent, other = (
        project.write({"x": ""}, f"cache/indexes/{name}") for name in ("a" * 32, "b" * 32, "mine")
    )
    for folder in (old, other):
        os.utime(folder, (0, 0))
    project.run("index", *corpus(project, 1))
    assert (old.exists(), recent.exists(), other.exists()) == (False, True, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_server_quietly(project, number):
    wire = Wire(project.spawn(*corpus(project, 1))).ready()
    wire.process.send_signal(number)
    psutil.wait_procs([wire.process], timeout=20)
    assert not wire.process.is_running() and wire.process.stderr.read() == b""


def test_a_failed_write_keeps_the_cache_and_fails_the_command(project):
    project.write({"a.md": "walrus", "b.md": "b"}, "docs")
    config = slow(project)
    project.run("index", *config)
    project.write({"b.md": "changed"}, "docs")
    done = project.run(
        "index",
        *config,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "free some space" in done.stderr
    project.run("index", *config)
    assert (project.path / "loads").read_text().split() == ["a.md", "b.md", "b.md"]


def test_damage_under_a_running_server_is_mended(project):
    server = project.start(*corpus(project, 20))
    expected = server.call("search_all", query="first7")
    for pattern in ("*1.store", "*1.idx", "*0.term"):
        [file] = [each for each in index_files(project) if each.match(pattern)]
        with file.open("r+b") as opened:
            opened.seek(file.stat().st_size // 3)
            opened.write(b"\xff" * 16)
        eventually(lambda file=file: server.call("search_all", query="first7") and not file.exists())
        assert server.call("search_all", query="first7") == expected


def test_no_needless_indexing(project):
    project.write({"a/a.md": "walrus", "b/b.md": "walrus"})
    for count in (3, 4):
        sources = [{"name": name, "path": name, "max_results": count} for name in "ab"]
        project.run("search", "walrus", "--source", "a", "--config", project.config(sources))
        assert len(entries(project)) == 1


def test_an_index_that_was_updated_scores_as_a_fresh_one_does(project):
    chance = random.Random(0)
    words = [f"w{number}" for number in range(30)]
    texts = {f"p{n}.md": " ".join(chance.choices(words, k=chance.randint(5, 60))) for n in range(120)}
    project.write(texts, "docs")
    project.run("index", "docs")
    for count in (30, 1):
        project.write({name: texts[name] for name in chance.sample(sorted(texts), count)}, "docs")
        project.run("index", "docs")
    updated, fresh = (
        project.run("search", "w1 w2 w3", "--json", cwd=project.path / "docs", env=env).stdout
        for env in ({}, {"DOCMUX_CACHE_DIR": str(project.cache)})
    )
    assert updated == fresh and '"score"' in fresh


def test_small_packs_are_merged_though_the_clock_was_set_back(project):
    code = """
import os, time, types
from docmux.index import building

building.time = types.SimpleNamespace(time=lambda: time.time() + int(os.environ.get("AHEAD", 0)))
"""
    project.plugin("clock", code)
    config = project.config([{"name": "docs", "path": str(project.write({"0.md": "walrus"}, "docs"))}])
    server = project.start("serve", "--config", config, env={"AHEAD": "3600"})
    assert server.found("walrus") == ["0"]
    for number in range(1, 8):
        project.write({f"{number}.md": "walrus"}, "docs")
        eventually(lambda number=number: str(number) in server.found("walrus"))
    project.config([])
    eventually(lambda: "no sources" in server.call("list_sources"))

    project.write({"last.md": "walrus"}, "docs")
    project.run("index", "--config", project.config([{"name": "docs", "path": "docs"}], "next.yaml"))
    assert len(list(project.cache.glob("indexes/*/*.pack"))) < 8


def test_files_that_no_pack_describes_are_removed_once_they_are_old(project):
    config = corpus(project, 1)
    project.run("index", *config)
    kept = set(index_files(project))
    folder = project.write(
        {f"{'a' * 32}.idx": "x", f"{'b' * 32}.idx": "x", "x.tmp/0/y": "x"}, "cache/indexes/segments"
    )
    for path in [*kept, folder / f"{'a' * 32}.idx", folder / "x.tmp"]:
        os.utime(path, (0, 0))
    project.run("index", *config)
    assert (
        set(index_files(project)) == kept | {folder / f"{'b' * 32}.idx"} and not (folder / "x.tmp").exists()
    )


def test_many_small_sources_are_bundled_with_no_change_to_their_hits(project):
    project.write({f"s{n}/a.md": f"# A\n\n{'walrus ' * n}\n\n## B\n\nwalrus seal{n}" for n in range(1, 15)})
    config = ["--config", project.config([{"name": f"s{n}", "path": f"s{n}"} for n in range(1, 15)])]

    def ask():
        return project.run("search", "walrus seal3", "--limit", "30", "--json", *config).stdout

    apart = ask()
    project.run("index", *config)
    [bundled] = project.cache.glob("indexes/segments/bbbbbbbb*1.store")
    assert ask() == apart
    flip(bundled)
    assert ask() == apart and not bundled.exists()
    project.run("index", *config)
    project.write({"s3/a.md": "gone"})
    assert "s3://" not in ask()

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.bench import Bench

PARTS = (
    *("ranking", "speed", "many", "load", "formats", "packages", "answers"),
    *("python_names", "node_names", "rust_names", "go_names", "changes", "fetching", "guides", "semantic"),
)

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("corpora", type=Path, help="a folder with a folder for each corpus")
parser.add_argument("queries", type=Path, help="a folder of .jsonl files")
parser.add_argument("--peers", type=Path, help="the folder that holds the peers' node_modules")
parser.add_argument(
    "--project", action="append", type=Path, default=[], help="one with its packages installed"
)
parser.add_argument(
    "--clones", type=Path, help="a folder of OWNER/NAME repositories of the projects' packages"
)
parser.add_argument("--before", type=Path, help="an earlier release's docmux program, to measure against")
parser.add_argument(
    "--questions",
    action="append",
    default=[],
    metavar="DIR:PROJECTS",
    help="a folder of questions about packages, and the folder that holds their projects",
)
parser.add_argument("--only", action="append", choices=PARTS, help="default: all but semantic, which is slow")
parser.add_argument("--work", type=Path, help="keep indexes and vectors here between runs")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    work = (options.work or Path(scratch)).resolve()
    work.mkdir(parents=True, exist_ok=True)
    projects = [each.resolve() for each in options.project]
    bench = Bench(
        options.corpora.resolve(),
        options.queries,
        options.peers,
        work,
        projects,
        options.clones,
        options.before,
        [tuple(Path(part).resolve() for part in each.split(":")) for each in options.questions],
    )
    for name in options.only or [name for name in PARTS if name != "semantic"]:
        import_module(f"benchmarks.{name}").run(bench)

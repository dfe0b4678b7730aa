"""Packages that Yarn keeps in archives."""

import json
import pickle
import zipfile

import pytest

from docmux import DocmuxError
from packages.installs import Scanned, manifest, npm
from support import write

KILN = {
    "README.md": "# Kiln\n\nMind the flue.",
    "index.d.ts": 'export * from "mud";',
    "../../secret.md": "# No",
}


def entry(place, *needs):
    return {"packageLocation": place, "packageDependencies": needs}


def install(app, inlined=True):
    write(app, manifest("kiln") | {".yarn/cache/.keep": ""})
    for name, files in {
        "kiln": KILN,
        "clay": {"index.d.ts": "/** Heats. */\nexport function fire(): 1;"},
    }.items():
        with zipfile.ZipFile(app / f".yarn/cache/{name}.zip", "w") as archive:
            for path, text in npm(name, "1.0.0", files).items():
                archive.writestr(path, text)
    virtual = "./.yarn/__virtual__/kiln-virtual-1/0/cache/kiln.zip/node_modules/kiln/"
    registry = [
        [None, [[None, entry("./")]]],
        ["app", [["workspace:.", entry("./", ["kiln", "virtual:1"])]]],
        ["kiln", [["virtual:1", entry(virtual, ["mud", ["clay", "npm:1"]], ["peer", None])]]],
        ["clay", [["npm:1", entry("./.yarn/cache/clay.zip/node_modules/clay/")]]],
    ]
    data = json.dumps({"__info": ["It's \\ made."], "packageRegistryData": registry}, indent=2)
    quoted = data.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\\n")
    script = f"const RAW_RUNTIME_STATE =\n'{quoted}';"
    return write(app, {".pnp.cjs": script} if inlined else {".pnp.cjs": "", ".pnp.data.json": data})


@pytest.mark.parametrize("inlined", [True, False])
def test_the_data_says_which_packages_there_are(tmp_path, inlined):
    deps = Scanned(install(tmp_path / "app", inlined))
    assert list(deps.members) == ["kiln", "mud"] and deps.direct == ["kiln"] and not deps.problems
    root = pickle.loads(pickle.dumps(deps["kiln"].root))
    assert deps.files("kiln") == ["README.md", "index.d.ts"] and "flue" in root.read_text("README.md")
    with pytest.raises(DocmuxError, match="no such file"):
        root.read_text("../../secret.md")


def test_a_client_searches_and_reads_them(project, tmp_path):
    server = project.gateway([{"name": "deps", "type": "packages", "path": str(install(tmp_path / "app"))}])
    assert "Heats." in server.call("read_uri", uri="kiln.fire")
    assert server.search("kiln flue")[0] == "deps://kiln/README#kiln"


def test_a_damaged_archive_costs_only_itself(tmp_path):
    deps = Scanned(install(tmp_path / "app"), {".yarn/cache/kiln.zip": "half"})
    assert "kiln: kiln.zip: is damaged" in deps.problems[-1]

"""JavaScript's and Node's own libraries."""

import pytest

from packages.installs import manifest, npm

LIBRARIES = npm(
    "typescript",
    "5.9.3",
    {
        "lib/lib.es5.d.ts": "interface Array<T> { length: number }\ninterface ArrayConstructor { isArray(a: 1): 1 }\n"
        "declare var Array: ArrayConstructor;\ninterface String { trim(): string }",
        "lib/lib.es2023.array.d.ts": "interface Array<T> { /** Sorts a copy. */ toSorted(): T[] }",
    },
) | npm(
    "@types/node",
    "24.0.0",
    {
        "index.d.ts": '/// <reference path="fs.d.ts" />\n/// <reference path="process.d.ts" />',
        "fs.d.ts": 'declare module "node:fs" { export * as promises from "node:fs/promises"; }\n'
        'declare module "node:fs/promises" {\n/** @since v22.1.0, v20.12.0 */ function glob(): void }\n'
        'declare module "fs" { export * from "node:fs"; }',
        "process.d.ts": 'declare module "node:process" {\n  global {\n    var process: NodeJS.Process;\n'
        "    namespace NodeJS { interface Process { title: string } }\n  }\n  export = process;\n}",
    },
)


def test_globals_merge_and_say_their_edition(install):
    kiln = install("", LIBRARIES)
    sorting = kiln.get("Array.prototype.toSorted")
    assert sorting.since == "ES2023" and sorting is kiln.get("Array.toSorted") and not kiln.get("Array").since
    assert kiln.members("Array") == ["length", "toSorted", "isArray"] and not kiln.get(
        "Array.prototype.isArray"
    )
    assert "Array.isArray" in kiln.names("javascript")["lib.es5.d.ts"]


def test_nodes_modules_and_globals(install):
    kiln = install('export { glob } from "node:fs/promises";', LIBRARIES)
    assert (
        kiln.get("kiln.glob") is kiln.get("fs.promises.glob") is kiln.get("node:fs/promises.glob") is not None
    )
    assert kiln.names("@types/node")["fs.d.ts"] == ["node:fs/promises.glob"]
    assert kiln.get("process.title.trim") and not kiln.table("@types/node").problems
    assert not kiln.installed.lacking and kiln.installed.environment == "node_modules"


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (manifest(engines={"node": ">=18.2 <23"}), "`engines` names Node 18.2"),
        (manifest(engines={"node": "^20.11 || >=22"}), "`engines` names Node 20.11"),
        ({".nvmrc": "\ufeff# ours\r\nv21.7.0\r\n"}, "`.nvmrc` names Node 21.7.0"),
        ({".nvmrc": "20"}, ""),
        ({".nvmrc": "lts/iron"}, ""),
        (manifest(engines={"node": ">= 23"}), ""),
    ],
)
def test_a_symbol_that_is_newer_than_the_projects_node(install, files, named):
    kiln = install("", LIBRARIES | files)
    glob = kiln.get("node:fs/promises.glob")
    assert kiln.tables.owner(glob).remark(glob) == (
        named and f"The project's {named}, which does not have it."
    )


def test_a_project_with_no_types_is_told_what_to_install(install):
    lacking = install("").installed.lacking
    assert "-D typescript" in lacking["javascript"] and "-D @types/node" in lacking["node"]


def test_a_client_reads_them_by_name(project):
    project.write(manifest("typescript", engines={"node": "18"}) | LIBRARIES, "app")
    server = project.gateway([{"name": "deps", "type": "packages", "path": "app"}])
    assert "Since ES2023.\n\nSorts a copy." in server.call("read_uri", uri="Array.prototype.toSorted")
    assert "names Node 18" in server.call("read_uri", uri="node:fs/promises.glob")

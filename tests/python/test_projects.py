"""Finding a Python project's dependencies, its environment, and each package's files."""

import base64
import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from docmux import DocmuxError, Root
from docmux_python.ecosystem import requirements
from docmux_python.ecosystem.manifests import read_manifests
from packages.installs import SITE, Scanned, pyproject, wheel
from python.symbols import Symbols
from support import write

PYPROJECT = """
[project]
name = "App"
dependencies = ["Kiln_Kit[hot] >=1", "winonly; os_name == 'nt'", "forked @ git+https://git.example/f.git"]
optional-dependencies = {all = ["app[fast]"], fast = ["turbo"]}
[dependency-groups]
dev = ["checker", {include-group = "all"}]
[tool.poetry.dependencies]
python = "^3.11"
sonnet = {version = "1", optional = true}
[tool.poetry.group.docs.dependencies]
quill = "*"
[tool.uv.workspace]
members = ["libs/*"]
exclude = ["libs/old"]
"""
REQUIREMENTS = """\ufeff# A comment \\
--index-url https://user:secret@index.example/simple
-r requirements/../base.txt  # and another\r
pinned==1.0 \\
    --hash=sha256:00
-e git+https://git.example/x.git#egg=Egg.Name
-e .
./wheels/local_one-1.0-py3-none-any.whl
archive-1.0.tar.gz
-c constraints.txt
two words
"""


def test_pyproject_in_each_dialect(app):
    inner = pyproject("inner")["pyproject.toml"]
    files = {"pyproject.toml": PYPROJECT, "libs/a/pyproject.toml": inner, "libs/old/pyproject.toml": "broken"}
    declared = read_manifests(Root(write(app, files)), workspaces=True)
    assert [name for name, needed in declared.names.items() if needed] == ["kiln-kit", "forked", "inner"]
    assert set(declared.names) - {"kiln-kit", "forked", "inner"} == {
        "winonly",
        "turbo",
        "checker",
        "sonnet",
        "quill",
    }
    assert declared.problems == []


def test_requirements_files(app):
    files = {"requirements.txt": REQUIREMENTS, "base.txt": "based\n-r requirements.txt\n-r ../outside.txt"}
    write(app.parent, {"outside.txt": "secret"})
    declared = read_manifests(Root(write(app, files)), workspaces=True)
    assert list(declared.names) == ["pinned", "egg-name", "local-one", "based"]
    assert declared.problems == [
        "requirements.txt:11: is not a requirement; correct it",
        "../outside.txt: leads outside the source's folder; name a file inside it",
    ]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_requirements_as_powershell_writes_them(app, encoding):
    root = Root(write(app, {"requirements.txt": "\ufeffkiln==1.0\r\nclay\r\n".encode(encoding)}))
    assert read_manifests(root, workspaces=True).names == {"kiln": True, "clay": True}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Pipfile", '[[source]]\nname = "a"\n[packages]\nKiln = "*"\n[dev-packages]\nclay = {version = "*"}'),
        ("setup.cfg", "[options]\ninstall_requires =\n  kiln>=1  # Why.\n[options.extras_require]\na = clay"),
        ("setup.py", "NEEDS = ['kiln']\nsetup(install_requires=NEEDS, extras_require={'a': ['clay']})"),
        (
            "environment.yml",
            "dependencies:\n- python=3.12\n- forge::clay >=1\n- pip\n- pip:\n  - -e .\n  - kiln",
        ),
        ("pixi.toml", '[pypi-dependencies]\nkiln = "*"\n[feature.a.dependencies]\nclay = "*"\npython = "*"'),
        ("pyproject.toml", '[tool.pixi.pypi-dependencies]\nkiln = "*"\n[tool.pixi.dependencies]\nclay = "*"'),
    ],
)
def test_other_manifests(app, path, text):
    declared = read_manifests(Root(write(app, {path: text})), workspaces=True)
    assert (declared.names, declared.problems) == ({"kiln": True, "clay": False}, [])
    assert Scanned(app, wheel("kiln", "1")).direct == ["kiln"]


@given(
    st.from_regex(r"[A-Za-z0-9]([A-Za-z0-9_-]{0,9}[A-Za-z0-9])?", fullmatch=True),
    st.sampled_from(["", "[a,b]", " [a]"]),
    st.sampled_from(["", "==1.0", " >=1,<2", " (~=1.2)", "!=3.*", " @ https://files.example/a-1-py3.whl "]),
    st.sampled_from(["", "; os_name=='nt'"]),
)
def test_a_name_is_the_one_that_packaging_reads(name, extras, versions, marker):
    text = name + extras + versions + marker
    assert requirements.name_of(text) == canonicalize_name(Requirement(text).name)


@given(st.lists(st.sampled_from([*"a1-_. \\#\n\r[;@/=\0é", "-r", "#egg=", ".whl"]), max_size=30).map("".join))
def test_any_text_gives_only_plain_names(text):
    for number, line in requirements.lines_of(text):
        name = requirements.name_of(line)
        assert 1 <= number <= len(text.splitlines())
        assert name is None or canonicalize_name(name, validate=True) == name


def test_an_unreadable_manifest_or_package_costs_only_itself(app):
    files = {
        "pyproject.toml": "[project",
        "requirements.txt": "kiln",
        f"{SITE}/bad-1.dist-info/METADATA": "?",
    }
    deps = Scanned(app, files | wheel("kiln", "1"))
    assert deps.direct == ["kiln"]
    assert deps.problems[0].startswith("pyproject.toml: invalid TOML")
    assert (
        deps.problems[1]
        == "bad-1.dist-info/METADATA: has no valid name and version; install that package again"
    )


@pytest.mark.parametrize(
    ("site", "variable"),
    [
        ("venv/Lib/site-packages", ""),
        (".venv/lib/python3.14t/site-packages", ""),
        ("../env/lib/python3.8/site-packages", "VIRTUAL_ENV"),
        ("../env/lib/python3.8/site-packages", "CONDA_PREFIX"),
        ("../env/lib/python3.8/site-packages", "UV_PROJECT_ENVIRONMENT"),
        (".pixi/envs/default/lib/python3.12/site-packages", ""),
    ],
)
def test_environments(app, monkeypatch, site, variable):
    monkeypatch.setenv(variable or "UNUSED", str(app.parent / "env"))
    assert Scanned(app, pyproject("kiln") | wheel("kiln", "1", site=site)).direct == ["kiln"]


def test_poetrys_environment(app, monkeypatch):
    monkeypatch.setenv("POETRY_CACHE_DIR", str(app.parent))
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(app)).digest()).decode()[:8]
    site = f"../virtualenvs/app-{digest}-py3.12/lib/python3.12/site-packages"
    assert Scanned(app, pyproject("kiln") | {"poetry.lock": ""} | wheel("kiln", "1", site=site)).direct == [
        "kiln"
    ]


def test_pipenvs_environment(app, monkeypatch):
    monkeypatch.setenv("WORKON_HOME", str(app.parent / "all"))
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(app / "Pipfile")).digest()[:6]).decode()
    files = wheel("kiln", "1", site=f"../all/app-{digest}/lib/python3.12/site-packages")
    assert Scanned(app, {"Pipfile": '[packages]\nkiln = "*"'} | files).direct == ["kiln"]


def test_the_conda_environment_that_a_project_names(app):
    write(app.parent, {"home/.conda/environments.txt": f"{app.parent}/envs/other\n{app.parent}/envs/pots\n"})
    files = wheel("kiln", "1", site="../envs/pots/lib/python3.12/site-packages")
    assert Scanned(app, {"environment.yml": "name: pots\ndependencies: [kiln]"} | files).direct == ["kiln"]


@pytest.mark.parametrize(("setting", "direct"), [("true", ["kiln", "clay"]), ("false", ["kiln"])])
def test_an_environment_that_sees_the_systems_packages(app, setting, direct):
    files = {".venv/pyvenv.cfg": f"home = {app.parent}/usr/bin\ninclude-system-site-packages = {setting}\n"}
    files |= wheel("clay", "1", site="../usr/lib/python3/dist-packages") | wheel("kiln", "2")
    files |= wheel("kiln", "1", site="../usr/lib/python3.99/site-packages")
    deps = Scanned(app, pyproject("kiln", "clay") | files)
    assert deps.direct == direct and deps["kiln"].version == "2"


def test_a_member_of_a_workspace_has_the_workspaces_environment(app):
    top = {".git/HEAD": "", "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]'}
    write(app, top | wheel("kiln", "1"))
    deps = Scanned(app / "libs/a", pyproject("kiln"))
    assert deps.direct == ["kiln"] and deps.problems == [] and "(../../.venv)" in deps.source.findings[0]


def test_a_found_config_may_not_name_an_environment_elsewhere(app):
    files = pyproject("kiln") | wheel("kiln", "1", site="../env/lib/python3.12/site-packages")
    assert Scanned(app, files, environment="../env").direct == ["kiln"]
    found = Scanned(app, confined=True, environment="../env")
    assert found.direct == [] and "pass it with --config" in found.problems[0]


def test_import_names_and_files(app):
    names = [
        "google/cloud/pots/__init__.py",
        "google/cloud/pots/test/client.py",
        "google/cloud/pots/docs/use.md",
    ]
    others = [
        "google/cloud/pots/_vendor/six.py",
        "google/cloud/pots/LICENSE.md",
        "tests/__init__.py",
        "a.pth",
    ]
    files = wheel("google-cloud-pots", "1", dict.fromkeys(names + others, ""))
    files |= wheel("PyYAML", "6", {"yaml/__init__.py": "", "_yaml/__init__.py": ""})
    deps = Scanned(app, pyproject() | files)
    assert deps["google-cloud-pots"].aliases == ["google.cloud.pots"] and deps["pyyaml"].aliases == ["yaml"]
    assert deps.files("google-cloud-pots") == sorted(["README.md", *names])


def test_a_package_with_no_record(app):
    folded = "Description: Pot\n        ===\n        \n         x\n"
    files = {
        "Old_Pot-1.0.egg-info/PKG-INFO": "Name: Old-Pot\nVersion: 1.0\n" + folded,
        "Old_Pot-1.0.egg-info/top_level.txt": "pot\n",
        "pot/core.py": "",
    }
    deps = Scanned(app, pyproject("old.pot") | {f"{SITE}/{path}": text for path, text in files.items()})
    assert deps.files("old-pot") == ["README.rst", "pot/core.py"]
    assert deps["old-pot"].metadata.readme == "Pot\n===\n\n x"


FINDER = "__editable___kiln_finder.py"


@pytest.mark.parametrize(
    ("hook", "text", "path", "name"),
    [
        ("_kiln.pth", "import os\n{}/code\n", "code/kiln/__init__.py", "kiln"),
        ("_kiln.pth", "{}/src", "src/acme/pots/__init__.py", "acme.pots"),
        ("_kiln.pth", "{}", "furnace.py", "furnace"),
        (FINDER, "MAPPING: dict[str, str] = {{'kiln': '{}/code/kiln'}}", "code/kiln/__init__.py", "kiln"),
        (FINDER, "MAPPING = {{'mapped': '{}/src'}}", "src/__init__.py", "mapped"),
        (FINDER, "MAPPING = {{'furnace': '{}/furnace'}}", "furnace.py", "furnace"),
        ("_editable_impl_kiln.py", "F.map_module('kiln', '{}/a/__init__.py')", "a/__init__.py", "kiln"),
    ],
)
def test_an_editable_install_is_read_where_it_is_written(app, hook, text, path, name):
    source = {"pyproject.toml": "", "README.md": "# Kiln", path: "def fire(): ...", "tests/test_a.py": ""}
    folder = write(app.parent / "my kiln", source)
    origin = {"direct_url.json": json.dumps({"url": folder.as_uri(), "dir_info": {"editable": True}})}
    symbols = Symbols(app, pyproject("kiln") | wheel("kiln", "1", {hook: text.format(folder)}, info=origin))
    deps = symbols.deps
    assert deps.files("kiln") == ["README.md", path] and not deps["kiln"].identity
    assert symbols[f"{name}.fire"].path == path
    (folder / "pyproject.toml").unlink()
    deps.scan()
    assert deps.members == {} and "not a Python project" in deps.problems[-1]


def test_identity_follows_content_and_not_place(tmp_path):
    def identity(place, text=""):
        return Scanned(tmp_path / place, pyproject() | wheel("kiln", "1", {"kiln.py": text}))["kiln"].identity

    assert identity("a") == identity("b") != identity("c", text="x = 1")


def test_a_package_requires_what_is_installed_of_its_dependencies_and_not_of_its_extras(app):
    headers = "Requires-Dist: slip; extra == 'wet'\nRequires-Dist: Clay\nRequires-Dist: absent\n"
    deps = Scanned(
        app, pyproject() | wheel("kiln", "1", headers=headers) | wheel("clay", "1") | wheel("slip", "1")
    )
    assert deps["kiln"].requires == {"clay": deps["clay"].manifest}


def test_half_a_package_is_not_taken_for_the_whole(app):
    files = wheel("kiln", "1")
    del files[f"{SITE}/kiln/__init__.py"], files[f"{SITE}/kiln-1.dist-info/INSTALLER"]
    with pytest.raises(DocmuxError, match="still being installed"):
        Scanned(app, pyproject("kiln") | files).files("kiln")


def test_include_and_exclude(app):
    files = pyproject("kiln", "clay") | wheel("kiln", "1") | wheel("clay", "1") | wheel("kiln-extra", "1")
    deps = Scanned(app, files, include="Kiln*", exclude=["kiln"])
    assert list(deps.members) == deps.direct == ["kiln-extra"]
    assert "left out by" in deps.source.lacks("clay") and deps.problems == []

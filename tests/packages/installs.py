"""Packages laid out on disk as installers leave them."""

import hashlib
import json

from docmux import validate
from docmux.hooks.host import Plugins
from support import write

SITE = ".venv/lib/python3.99/site-packages"
NO_ENVIRONMENT = {"VIRTUAL_ENV": "", "CONDA_PREFIX": ""}


def pyproject(*requirements):
    return {"pyproject.toml": f'[project]\nname = "app"\ndependencies = {json.dumps(requirements)}\n'}


def wheel(name, version, files=None, readme="", headers="", info=None, site=SITE):
    folder = f"{name.replace('-', '_')}-{version}.dist-info"
    files = {f"{name.lower().replace('-', '_')}/__init__.py": ""} if files is None else files
    record = [f"{path},sha256={hashlib.sha256(text.encode()).hexdigest()},1" for path, text in files.items()]
    if "Description-Content-Type" not in headers:
        headers += "Description-Content-Type: text/markdown\n"
    info = {
        "METADATA": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{headers}\n{readme}",
        "RECORD": "\n".join([*record, f"{folder}/RECORD,,", "../../../bin/tool,,"]),
        "INSTALLER": "pip\n",
    } | (info or {})
    files = files | {f"{folder}/{path}": text for path, text in info.items()}
    return {f"{site}/{path}": text for path, text in files.items()}


def manifest(*names, under="", **fields):
    return {f"{under}package.json": json.dumps({"dependencies": dict.fromkeys(names, "*")} | fields)}


def npm(name, version, files=None, under="node_modules", **fields):
    files = {"package.json": json.dumps({"name": name, "version": version} | fields)} | (files or {})
    return {f"{under}/{name}/{path}": text for path, text in files.items()}


class Scanned:
    """The source of a folder, scanned in this process."""

    def __init__(self, folder, files=None, confined=False, **keys):
        write(folder, files or {})
        types = Plugins().source_types()
        kind = types.known["packages"]
        self.fetchers = types.fetchers
        self.fetchers.cache = folder.parent / "cache"
        entry = {"name": "deps", "path": "."} | keys
        self.source = kind.open(validate(kind.settings, entry, {"folder": folder, "confined": confined}))
        self.scan()

    def scan(self):
        self.problems = self.source.scan().problems
        self.members = {
            each.name: each for each in self.source.members() if getattr(each.source, "is_served", True)
        }
        self.direct = [name for name, member in self.members.items() if member.eager]

    def __getitem__(self, name):
        return self.members[name].source

    def files(self, name):
        return sorted(self[name].scan().stamps)

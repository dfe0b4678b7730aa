"""The requirements in the manifests of setuptools, Pipenv, pixi and conda, each with whether it is always needed."""

import ast
import configparser
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from docmux import DocmuxError, fields, load_toml, load_yaml
from docmux_python.well_known import NICKNAMES

Requirements = Iterator[tuple[str, bool]]

_PIPFILE_CONDITIONS = frozenset({"markers", "sys_platform", "os_name", "path"})
_CONDA_NAME = re.compile(r"(?:\S*::)?([\w.-]*)")


def _of_pipfile(text: str) -> Requirements:
    for section, packages in load_toml(text).items():
        if section not in ("source", "requires", "scripts", "pipenv"):
            for name, terms in fields.mapping_at(packages).items():
                is_conditional = fields.mapping_at(terms).keys() & _PIPFILE_CONDITIONS
                yield name, section == "packages" and not is_conditional


def _of_setup_cfg(text: str) -> Requirements:
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(text)
    except configparser.Error:
        raise DocmuxError("is not a valid INI file") from None
    needed = parser.get("options", "install_requires", fallback="")
    extras = parser["options.extras_require"].values() if parser.has_section("options.extras_require") else ()
    for value in (needed, *extras):
        if value.startswith("file:"):
            continue
        # On one line they are parted by semicolons.
        lines = value.splitlines() if "\n" in value else re.split(r";(?![^;]*['\"])", value)
        yield from (
            (line.partition("#")[0], value is needed) for line in lines if line.partition("#")[0].strip()
        )


def _of_setup_py(text: str) -> Requirements:
    """Only what is written out, in the call or in a variable that it names. The file is never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    values = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg in ("install_requires", "extras_require"):
            value = values.get(node.value.id) if isinstance(node.value, ast.Name) else node.value
            for group in value.values if isinstance(value, ast.Dict) else [value]:
                for each in group.elts if isinstance(group, ast.List | ast.Tuple) else ():
                    if isinstance(each, ast.Constant) and isinstance(each.value, str):
                        yield each.value, node.arg == "install_requires"


def of_pixi(top: dict[str, Any]) -> Requirements:
    features = [top, *fields.mapping_at(top, "feature").values()]
    targets = [each for feature in features for each in fields.mapping_at(feature, "target").values()]
    for table in (*features, *targets):
        for name in fields.mapping_at(table, "dependencies"):
            yield from _of_conda(name)
        yield from ((name, table is top) for name in fields.mapping_at(table, "pypi-dependencies"))


def _of_environment(text: str) -> Requirements:
    listed = fields.mapping_at(load_yaml(text.encode())).get("dependencies")
    for each in listed if isinstance(listed, list) else ():
        if isinstance(each, str):
            yield from _of_conda(each)
        yield from ((requirement, True) for requirement in fields.texts_at(each, "pip"))


def _of_conda(specification: str) -> Requirements:
    """It never counts as needed, since many of conda's packages are not Python's."""
    found = _CONDA_NAME.match(specification.strip())
    name = found[1].removesuffix("-base").strip("_.-") if found else ""
    if name and name != "pip":
        yield next((real for real, nickname in NICKNAMES.items() if nickname == name), name), False


READERS: dict[str, Callable[[str], Requirements]] = {
    "setup.cfg": _of_setup_cfg,
    "setup.py": _of_setup_py,
    "Pipfile": _of_pipfile,
    "pixi.toml": lambda text: of_pixi(load_toml(text)),
    "environment.yml": _of_environment,
    "environment.yaml": _of_environment,
}

import os

import pytest
from click.testing import CliRunner

from changes.upgrading import Upgrade
from docmux_changes import changes


@pytest.fixture(autouse=True)
def nothing_of_this_machine(monkeypatch, tmp_path):
    """Neither its environment nor its index: a fetch that no test has set up finds none to ask."""
    for name in list(os.environ):
        if name.startswith(("VIRTUAL_ENV", "CONDA_", "PIP_", "UV_", "XDG_", "DOCMUX_")):
            monkeypatch.delenv(name)
    settings = {"PIP_CONFIG_FILE": os.devnull, "UV_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1"}
    for name, value in (settings | {"HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def app(tmp_path, monkeypatch):
    """A project's folder, in which the command runs in this process."""
    (tmp_path / "app/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "app")
    return Upgrade(tmp_path / "app", lambda *arguments: CliRunner().invoke(changes, arguments))

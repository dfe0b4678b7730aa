import os

import pytest


@pytest.fixture(autouse=True)
def nothing_of_this_machine(monkeypatch, tmp_path):
    """The environment that runs the tests must not be taken for a project's, nor its index for the user's."""
    for name in list(os.environ):
        if name.startswith(("VIRTUAL_ENV", "CONDA_", "PIP_", "UV_", "POETRY_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture
def app(tmp_path):
    return tmp_path / "app"

from pathlib import Path

import pytest


@pytest.fixture
def calls(project):
    """Installs plugin.py, and gives a function that returns what it has been asked since the last time."""
    project.plugin("sources", (Path(__file__).parent / "plugin.py").read_text())
    file = project.write({"calls": ""}) / "calls"
    seen = []

    def take(kind=""):
        new = file.read_text().splitlines()[len(seen) :]
        seen.extend(new)
        return sorted(line for line in new if line.startswith(kind))

    return take

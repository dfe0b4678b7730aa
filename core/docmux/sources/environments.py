"""Where a project's Python packages are installed, learnt without running its interpreter."""

import os
from pathlib import Path

_LAYOUTS = ("lib/python*/site-packages", "lib/pypy*/site-packages", "Lib/site-packages")


def site_packages(project: Path, environment: Path | None = None) -> list[Path]:
    """The folders of packages in `environment`, else in the project's own, else in the one that is active."""
    active = [Path(each) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (each := os.environ.get(name))]
    for place in [environment] if environment else [project / ".venv", project / "venv", *active]:
        if found := sorted({each.resolve() for layout in _LAYOUTS for each in place.glob(layout)}):
            return found
    return []

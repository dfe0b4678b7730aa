import pytest

from packages.installs import NO_ENVIRONMENT


@pytest.fixture(scope="module")
def start(shared):
    """Starts a server with no config in a folder. All of a file's servers share one cache."""
    env = NO_ENVIRONMENT | {"DOCMUX_CACHE_DIR": str(shared.cache), "DOCMUX_SEARCH__WAIT_SECONDS": "45"}
    return lambda folder: shared.start(cwd=folder, env=env)

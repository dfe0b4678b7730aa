import pytest

from go.kilns import KILN, Installation, cached, requiring, variables


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Write files, and open the project in `app`."""
    for name, value in variables(tmp_path).items():
        monkeypatch.setenv(name, value)
    return lambda files, **place: Installation(tmp_path, files, **place)


@pytest.fixture
def install(opened):
    """Install `kiln` with these files or this code, beside any files of `clay`."""

    def install(files, clay=None):
        files = {"kiln.go": f"package kiln\n{files}"} if isinstance(files, str) else files
        manifest = {"app/go.mod": requiring(f"{KILN} v1.0.0", "example.com/go-clay/v2 v2.0.0 // indirect")}
        others = cached("example.com/go-clay/v2", "v2.0.0", clay) if clay else {}
        return opened(manifest | cached(KILN, "v1.0.0", files) | others)

    return install

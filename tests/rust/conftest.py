import pytest

from rust.cargo import Opened, download, homes, lock, manifest
from support import write


@pytest.fixture
def home(tmp_path, monkeypatch):
    for key, value in homes(tmp_path / "home").items():
        monkeypatch.setenv(key, value)
    return tmp_path / "home"


@pytest.fixture
def kiln(home, tmp_path):
    """Opens a project that depends on `kiln`, which has `clay` under the name `mud`."""

    def opened(code, files=None, clay="", features="[]"):
        more = '[dependencies]\nmud = { package = "clay", version = "1" }\n'
        more += '[features]\nfull = ["rt", "mud/wet"]\nrt = []\nfs = []\nwet = ["mud/wet"]'
        download(home, "kiln", code=code, more=more, files=files)
        if clay is not None:
            download(home, "clay", code=clay, more="[features]\nwet = []")
        app = {
            "Cargo.toml": manifest(
                "app", more=f'[dependencies]\nkiln = {{ version = "1", features = {features} }}'
            ),
            "Cargo.lock": lock({"app 1.0.0": ["kiln"], "kiln 1.0.0": ["clay"], "clay 1.0.0": []}),
        }
        return Opened(write(tmp_path / "app", app))

    return opened

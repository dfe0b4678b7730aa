from packages.conftest import app, nothing_of_this_machine  # noqa: F401

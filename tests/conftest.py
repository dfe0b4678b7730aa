import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support import Project  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A project for the tests of one file that only read."""
    made = Project(tmp_path_factory.mktemp("shared"))
    yield made
    made.close()

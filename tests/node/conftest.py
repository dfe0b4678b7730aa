from itertools import count

import pytest

from node.kilns import Installation


@pytest.fixture
def install(tmp_path):
    """Install the package `kiln` with these files, beside any `others`."""
    numbers = count()
    return lambda files, others=None, **fields: Installation(
        tmp_path / str(next(numbers)), files, others, **fields
    )

"""Removing the cache's entries that nobody has used for a long time."""

import os

from docmux.cache import prune


def test_an_entry_that_cannot_be_removed_keeps_no_other(tmp_path):
    for number in range(20):
        entry = tmp_path / f"{number:032x}"
        if number % 2:
            entry.symlink_to("gone")
        else:
            entry.mkdir()
            os.utime(entry, (0, 0))
    (recent := tmp_path / ("f" * 32)).mkdir()
    prune(tmp_path)
    assert [each for each in tmp_path.iterdir() if each.is_dir()] == [recent]

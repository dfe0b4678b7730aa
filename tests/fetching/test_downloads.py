"""What ecosystems are handed to get other versions of a package."""

import os

import pytest

from docmux import MAX_DOWNLOAD_BYTES, MAX_FILE_BYTES, DocmuxError, Downloads, run_program
from fetched import tar


def is_python(path):
    return path.endswith(".py")


def is_typescript(path):
    return path.endswith(".ts")


def test_each_caller_gets_the_files_that_it_wants_of_one_archive(tmp_path):
    archive = tmp_path / "kiln.tgz"
    archive.write_bytes(tar({"kiln/a.py": "", "kiln/a.ts": ""}))
    downloads = Downloads(tmp_path / "cache", is_allowed=False)
    assert downloads.unpacked(archive, is_python).names("") == ["a.py"]
    assert downloads.unpacked(archive, is_typescript).names("") == ["a.ts"]


def test_a_local_archive_may_be_as_large_as_a_download(tmp_path):
    archive = tmp_path / "kiln.tgz"
    archive.write_bytes(tar({"kiln/a.py": ""}))
    downloads = Downloads(tmp_path / "cache", is_allowed=False)
    os.truncate(archive, MAX_FILE_BYTES + 1)
    assert downloads.unpacked(archive, is_python).names("") == ["a.py"]
    os.truncate(archive, MAX_DOWNLOAD_BYTES + 1)
    with pytest.raises(DocmuxError, match="200 MiB; unpack it"):
        downloads.unpacked(archive, is_python)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not read a script's first line")
def test_a_program_that_cannot_start_is_named(tmp_path):
    program = tmp_path / "npm"
    program.write_text(f"#!{tmp_path}/removed-node\n")
    program.chmod(0o755)
    with pytest.raises(DocmuxError, match="npm` cannot be started"):
        run_program([str(program)], tmp_path)

from docmux import Language, Root, Use
from docmux_changes.project_files import ProjectFiles
from docmux_go.language.api import GoApi
from support import write


class Fragile(GoApi):
    """A language that fails on an empty file."""

    @staticmethod
    def uses(files):
        return lambda path: [Use(files[path].decode().split()[0], (), 1)]


def test_a_file_that_its_language_fails_on_costs_no_other(tmp_path):
    root = Root(write(tmp_path, {"a.go": "", "b.go": "kiln"}))
    files = ProjectFiles(root, Language("fragile", [".go"], f"{__name__}:Fragile"), root.real, [])
    assert (files.uses("a.go"), files.uses("b.go")) == ([], [Use("kiln", (), 1)])
    assert files.problems == ["Not read: a.go: it failed with IndexError; the log has the details."]

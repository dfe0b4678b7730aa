"""A project with one version of `kiln` installed, and another beside it."""

import json
import shutil
import time
from textwrap import dedent

from packages.installs import SITE, pyproject, wheel
from support import eventually, write


def module(code):
    files = {"__init__.py": code} if isinstance(code, str) else code
    return {f"kiln/{path}": dedent(text) for path, text in files.items()}


class Upgrade:
    def __init__(self, folder, invoke):
        self.path, self._invoke = folder, invoke

    def write(self, files):
        write(self.path, {path: dedent(text) for path, text in files.items()})

    def install(self, version, code, **more):
        shutil.rmtree(self.path / SITE / "kiln", ignore_errors=True)
        for each in (self.path / SITE).glob("kiln-*"):
            shutil.rmtree(each)
        write(self.path, pyproject("kiln") | wheel("kiln", version, module(code), **more))
        # Files that were written within the clock's last tick may still be changing.
        written = time.time()
        eventually(lambda: time.time() > written + 0.01)

    def python(self, old, new, code=""):
        """The report on two versions of a module."""
        self.install("1.0", old)
        shutil.rmtree(self.path.parent / "new", ignore_errors=True)
        write(self.path.parent, wheel("kiln", "2.0", module(new), site="new"))
        self.write({"app.py": code})
        return self.report("kiln", "--new", "../new")

    def run(self, *arguments, status=0):
        done = self._invoke(*arguments)
        assert done.exit_code == status, (done.output, done.exception)
        return done.output

    def report(self, *arguments):
        done = self._invoke(*arguments, "--json", "--all")
        assert done.output.startswith("{"), (done.output, done.exception)
        whole = json.loads(done.output)
        assert done.exit_code == whole["breaks"]
        return Report(whole["packages"][0])


class Report:
    def __init__(self, fields):
        self.fields = fields
        self.others = sorted(each["message"] for each in fields["changes"])
        self.gaps = fields["gaps"]

    def lines(self, effect="breaks"):
        """What is said of each line."""
        found = {}
        for each in self.fields["findings"]:
            for line in each["lines"] if each["effect"] == effect else ():
                found[line["line"]] = f"{found.get(line['line'], '')} {each['message']}".strip()
        return found

"""The toy language of docs/plugins/languages.md works as the page says."""

import re

from support import REPOSITORY, eventually


def test_the_guides_language(project):
    page = (REPOSITORY / "docs/plugins/languages.md").read_text()
    source, code = re.findall(r"^```\w*\n(.*?)^```", page, re.S | re.M)
    assert code.count("\n") < 100 and not re.search(r"(?:from|import) docmux[._]", code)
    project.plugin("brew", code)
    files = {"brew.txt": "tea\nmead\n", "cellar/tea/VERSION": "1.0\n", "cellar/tea/main.brew": source}
    server = project.start(
        "serve", cwd=project.write(files, "app"), env={"DOCMUX_SEARCH__WAIT_SECONDS": "45"}
    )

    card = server.call("search_all", query="tea.steep")
    assert card.startswith("1. deps://tea/main.brew#teasteep (lines 2-3) [version 1.0]")
    assert "recipe tea.steep(leaves, minutes)\n   Steeps the leaves." in card
    assert "In tea.steep:" in server.call("search_all", query="the water has gone cold")
    assert "not installed: mead; run `brew fill`" in server.state()

    project.write({"main.brew": source.replace("Steeps", "Soaks"), "VERSION": "1.1\n"}, "app/cellar/tea")
    assert eventually(lambda: re.search(r"(?s)version 1\.1.*Soaks", server.call("read_uri", uri="tea.steep")))

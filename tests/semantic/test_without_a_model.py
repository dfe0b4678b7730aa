from support import eventually

FILES = {"tea.md": "# Tea\n\nSteep the leaves for three minutes."}


def test_a_model_that_cannot_be_loaded(project):
    server = project.docs(FILES, search={"semantic": True, "model": "./gone"})
    assert server.found("tea") == server.found("tea") == ["tea"]
    eventually(lambda: "semantic search is off" in server.call("list_sources"))
    assert server.log.count("\n") == 1 and "check search.model" in server.log
    assert str(project.path) not in server.state()


def test_without_the_setting_nothing_heavy_is_imported(project):
    project.write(FILES, "docs")
    server = project.start("docs", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert server.found("tea") == ["tea"]
    imported = {line.rpartition("|")[2].strip() for line in server.log.splitlines()}
    assert "tantivy" in imported
    assert not imported & {
        "numpy",
        "onnxruntime",
        "tokenizers",
        "huggingface_hub",
        "rich",
        "docmux.semantic.blend",
        "docutils",
        "selectolax",
        "tree_sitter",
        "spellchecker",
        "docmux.protocol.http",
    }

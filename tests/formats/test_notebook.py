import json

import pytest


def notebook(*cells):
    return json.dumps({"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}, "cells": cells})


def markdown(source):
    return {"cell_type": "markdown", "source": source}


def code(source, *outputs, tags=()):
    return {"cell_type": "code", "source": source, "outputs": outputs, "metadata": {"tags": tags}}


TOUR = notebook(
    markdown(["# Tour\n", "\n", "See [more](more.ipynb) ![plot](data:image/png;base64,AAAA)"]),
    code("print('```')", {"text": ["10%\r100%\n", "\x1b[31mred\x1b[0m\n"]}, {"data": {"text/plain": "42"}}),
    markdown("```sh\nleft open"),
    markdown("## Plots\n\nA walrus \ud83d."),
    code("plot()", {"data": {"image/png": "AAAA", "text/plain": ["<Figure size 640x480 with 1 Axes>"]}}),
    code("1 / 0", {"ename": "ZeroDivisionError", "evalue": "division by zero", "traceback": ["frames"]}),
    code("setup()", tags=["remove-cell"]),
    code(""),
)
SHOWN = """\
# Tour

See [more](docs://more.ipynb) ![plot]()

````python
print('```')
````

```output
100%
red
42
```

```sh
left open
```

## Plots

A walrus ?.

```python
plot()
```

```python
1 / 0
```

```output
ZeroDivisionError: division by zero
```
"""
BROKEN = {
    "merge.ipynb": ('{\n<<<<<<< HEAD\n"cells": []}', "is not valid JSON (Expecting property name"),
    "old.ipynb": ('{"nbformat": 3, "worksheets": []}', "is in a format older than nbformat 4"),
    "list.ipynb": ("[]", "is not a notebook"),
    "cell.ipynb": (notebook(markdown([1])), "is not a notebook (cells"),
    "lfs.ipynb": ("version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
}


@pytest.fixture(scope="module")
def server(shared):
    front = {"cell_type": "raw", "source": "---\ntitle: Counting\n---"}
    files = {
        "tour.ipynb": TOUR,
        "more.ipynb": "\ufeff" + notebook(front, code("count()", {"text": "line\r\n" * 500})),
        ".ipynb_checkpoints/tour-checkpoint.ipynb": TOUR,
    }
    return shared.docs(files | {name: text for name, (text, _) in BROKEN.items()})


def test_cells_and_outputs(server):
    assert server.read("docs://tour.ipynb") == SHOWN


def test_a_hit_has_its_section_and_no_lines(server):
    assert server.call("search_all", query="walrus").startswith(
        "1. docs://tour.ipynb#plots\n   Tour > Plots\n"
    )
    assert server.found("walrus") == ["tour.ipynb"]


def test_a_long_output_is_cut(server):
    assert server.read("docs://more").endswith("```output\n" + "line\n" * 20 + "[output cut]\n```\n")
    assert "[Counting](docs://more.ipynb)" in server.call("list_sources", source="docs")


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_notebook_gets_its_cause(server, name):
    assert f"{name}: {BROKEN[name][1]}" in server.error("read_uri", uri=f"docs://{name}")

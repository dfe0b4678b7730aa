"""The bodies of functions are hidden from the parser, which must change nothing but the time."""

import sysconfig
from pathlib import Path

import pytest

from docmux_python.language.parsing.bodies import outline_of
from docmux_python.language.parsing.module import parse

FILE = "import os\n{}\nclass After:\n    x = 1\n"


def rows(path, source):
    """A stub is parsed whole."""
    module, problem = parse(path, source)
    found = [module]
    for each in found:
        found += [*each.parameters, *each.members.values()]
    return problem, [
        (
            each.name,
            each.first_line,
            each.last_line,
            each.signatures,
            each.text,
            each.deprecated,
            each.details,
        )
        for each in found
    ]


@pytest.mark.parametrize(
    "code",
    [
        "def f(): return 1\nclass A:\n    kept = 'for all to see'",
        "def f():\n    text = '''\ndef g():\n'''\n    return text",
        "def f():\n    call(\n1, 2)\n    return 3",
        "def f():\n\tcall(first, second\n)",
        "def f():\n    x\n    return 1234",
        "def f(\n    a,  # Why:\n    b='):',\n) -> str:  # So.\n    'Text.'\n\n# Aha\n    return a + b\n  # More.",
        "def f():\n    'Of %s.' % kind\n    return 1234",
        "def f():\n    ('Te' 'xt.')\n    return 1234",
        "def f():\n    warn('Gone.', DeprecationWarning)\n    return 1234",
        "class A:\n  def f(self):\n    self.café = '\\''\n  def __init__(self):\n    self.b = 1234",
        "NOTE = '''\ndef f():\n    return 1234'''",
    ],
)
def test_any_layout_gives_the_same_symbols(code):
    source = FILE.format(code).encode()
    assert rows("kiln.py", source) == rows("kiln.pyi", source)


@pytest.mark.parametrize("name", ["argparse", "dataclasses", "tarfile"])
def test_real_modules_give_the_same_symbols_from_far_fewer_nodes(name):
    source = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_bytes()
    assert rows("kiln.py", source) == rows("kiln.pyi", source)
    assert outline_of(source).text.count(b"return ") < source.count(b"return ") / 2


def test_broken_code_in_a_body_costs_nothing():
    broken, sound = (FILE.format(f"def f():\n    call(first{end}").encode() for end in ",)")
    assert rows("kiln.py", broken) == rows("kiln.py", sound)

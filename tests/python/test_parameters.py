"""Parameters, options, fields and deprecations."""

from textwrap import indent

import pytest

from python.symbols import Symbols


def with_docstring(text, parameters="cone, **more"):
    return f'def fire({parameters}):\n    """Fires.\n\n{indent(text, "    ")}\n    """\n'


def test_a_signatures_parameters(app):
    code = "class A:\n    def f(self, a, /, hold: int = 3, *rest, b, **more: str): ...\n"
    code += "    @staticmethod\n    def g(a): ..."
    kiln = Symbols.of(app, code)
    assert [
        (each.name, each.signatures[0], each.type, each.default, each.required, each.passing)
        for each in kiln.parameters("kiln.A.f").values()
    ] == [
        ("a", "a", "", "", True, "position"),
        ("hold", "hold: int = 3", "int", "3", False, "either"),
        ("rest", "*rest", "", "", False, "rest"),
        ("b", "b", "", "", True, "name"),
        ("more", "**more: str", "str", "", False, "rest"),
    ]
    assert list(kiln.parameters("kiln.A.g")) == ["a"]


@pytest.mark.parametrize(
    "text",
    [
        "Args:\n    cone (int): How hot,\n        roughly.\n\n    hold: How long.\n\nAfter.",
        "Parameters\n----------\ncone : int\n    How hot,\n    roughly.\nhold, other\n    How long.\n\nAfter.",
        ":param cone: How hot,\n    roughly.\n:type cone: int\n\n:param hold=5: How long.\n\nAfter.",
        ":param int cone: How hot,\n    roughly.\n:keyword hold:\n  How long.\nAfter.",
        "**Parameters:**\n\n* **cone** (int) - How hot,\nroughly.\n* **hold** - How long.\n\nAfter.",
        "## Arguments\n- `cone` (int): How hot,\n  roughly.\n- `hold`: How long.\n\nAfter.",
    ],
)
def test_each_style_describes_parameters_and_names_options(app, text):
    kiln = Symbols.of(app, with_docstring(text))
    cone, hold = kiln["kiln.fire.cone"], kiln["kiln.fire.hold"]
    assert (cone.kind, cone.type, cone.text) == ("parameter", "int", "(int) How hot,\nroughly.")
    assert (hold.kind, hold.text, kiln["kiln.fire"].text) == ("option", "How long.", "Fires.\n\nAfter.")
    assert "hold" in with_docstring(text).split("\n")[hold.first_line - 1]


def test_text_for_a_parameter_that_does_not_exist_stays_text(app):
    kiln = Symbols.of(app, with_docstring("Args:\n    gone: Once here.", "cone"))
    assert not kiln.get("kiln.fire.gone") and "Once here." in kiln["kiln.fire"].text


def test_the_signature_that_runs_comes_before_its_overloads(app):
    overloads = "@overload\ndef fire(a: int): ...\n@overload\ndef fire(a: str, b): ...\n"
    kiln = Symbols.of(app, {"kiln.py": overloads + "def fire(a, b=1): 'Text.'", "clay.pyi": overloads})
    assert kiln["kiln.fire"].signatures == ["def fire(a, b=1)", "def fire(a: int)", "def fire(a: str, b)"]
    assert {name: each.required for name, each in kiln.parameters("clay.fire").items()} == {
        "a": True,
        "b": False,
    }


def test_options_behind_a_type(app):
    kiln = Symbols.of(
        app,
        """
        class Base(TypedDict):
            url: str
        class Options(Base, total=False):
            '''Attributes:

            Attributes:
                hold: How long.
            '''
            hold: int
            cone: Required[int]
        def get(**options: "Unpack[Options]"): ...
        """,
    )
    found = [(each.name, each.kind, each.required) for each in kiln.parameters("kiln.get").values()]
    assert found[1:] == [("url", "option", True), ("hold", "option", False), ("cone", "option", True)]
    assert kiln["kiln.get.hold"].text == "How long." and kiln.unexpanded("kiln.get") == ""


def test_keywords_that_are_passed_on_to_a_base(app):
    kiln = Symbols.of(
        app,
        """
        class Base:
            ''':param size: In litres.'''
            def __init__(self, name, size=1, *, shape=None): ...
        class Pot(Base):
            def __init__(self, lid, **kwargs):
                self.lid = lid
                super().__init__("pot", shape="round", **kwargs)
        class Vase(Pot):
            def __init__(self, **kwargs):
                self.neck = kwargs.pop("neck")
                Pot.__init__(self, **kwargs)
        """,
    )
    assert (
        list(kiln.parameters("kiln.Pot")) == ["lid", "kwargs", "size"] and kiln.unexpanded("kiln.Pot") == ""
    )
    assert kiln["kiln.Vase.size"].text == "In litres." and "`**kwargs`" in kiln.unexpanded("kiln.Vase")


@pytest.mark.parametrize(
    "code",
    [
        "@dataclass\nclass B:\n    a: int\n@dataclasses.dataclass(frozen=True)\nclass A(B):\n"
        "    b: int = field(default=2)\n"
        "    c: ClassVar[int] = 1\n    d: int = field(init=False)\n    e = 1",
        "@attr.s\nclass A:\n    _a = attr.ib()\n    b = attr.ib(default=2)",
        "@define\nclass A:\n    a: int\n    b: int = 2",
        "class BaseModel:\n    def __init__(self, /, **data): ...\n"
        "class A(BaseModel):\n    a: int = Field(...)\n    x: int = Field(2, alias='b')\n    _c: int",
        "class A(NamedTuple):\n    a: int\n    b: int = 2",
    ],
)
def test_a_records_parameters_are_its_fields(app, code):
    found = Symbols.of(app, code).parameters("kiln.A").values()
    assert [(each.name, each.default, each.required) for each in found] == [
        ("a", "", True),
        ("b", "2", False),
    ]


def test_an_attribute_that_only_keeps_a_parameter_is_that_parameter(app):
    code = 'class A:\n    """:param x: Its size."""\n    def __init__(self, x=1):\n        self.x = x'
    kept = Symbols.of(app, code)["kiln.A.x"]
    assert (kept.kind, kept.text, kept.default) == ("parameter", "Its size.", "1")


WARN = "warnings.warn('Use bake.', {})"


@pytest.mark.parametrize(
    ("code", "whole", "of_hold"),
    [
        ("@deprecated('Use bake.')\ndef fire(hold=None): ...", "Deprecated: Use bake.", ""),
        (
            "@util.deprecated('2.0', 'Use bake.')\ndef fire(hold=None): ...",
            "Deprecated since 2.0: Use bake.",
            "",
        ),
        (
            "@deprecated_params(hold=('2.0', 'No.'))\ndef fire(hold=None): ...",
            "",
            "Deprecated since 2.0: No.",
        ),
        ("@deprecate_nonkeyword_arguments(version='2.0')\ndef fire(hold=None): ...", "", ""),
        ("def fire(hold: Annotated[int, deprecated('No.')] = 1): ...", "", "Deprecated: No."),
        (
            with_docstring(".. deprecated:: 2.0\n   Use bake.", "hold=None"),
            "Deprecated since 2.0: Use bake.",
            "",
        ),
        (with_docstring(".. deprecated:: 2.0\n   The other parameter.", "hold=None"), "", ""),
        (
            with_docstring(":param hold: Time.\n\n  .. deprecated:: 2.0", "hold=None"),
            "",
            "Deprecated since 2.0.",
        ),
        (with_docstring(".. deprecated:: 2.0 *other* is gone.", "hold=None"), "", ""),
        (with_docstring(":param hold:\n  .. deprecated:: 2.0 If it is 0, it fails.", "hold=None"), "", ""),
        ("def fire(hold=None): 'Deprecated: use bake.'", "Deprecated: use bake.", ""),
        (f"def fire(hold=None):\n    {WARN.format('DeprecationWarning')}", "Deprecated: Use bake.", ""),
        (
            f"def fire(hold=None):\n    {WARN.format('category=RemovedInKiln3Warning')}",
            "Deprecated: Use bake.",
            "",
        ),
        ("def fire(hold=None):\n    msg = 'No.'\n    warn(msg, FutureWarning)", "Deprecated: No.", ""),
        (f"def fire(hold=None):\n    {WARN.format('UserWarning')}", "", ""),
        (
            f"def fire(hold=None):\n    if ok:\n        return\n    {WARN.format('DeprecationWarning')}",
            "",
            "",
        ),
        (
            f"def fire(hold=None):\n    if hold is not None:\n        {WARN.format('FutureWarning')}",
            "",
            "Deprecated: Use bake.",
        ),
        (
            f"def fire(**kw):\n    if 'hold' in kw:\n        {WARN.format('FutureWarning')}",
            "",
            "Deprecated: Use bake.",
        ),
        (f"def fire(hold=None):\n    if hold == 0:\n        {WARN.format('FutureWarning')}", "", ""),
        (
            f"class fire:\n    def __init__(self, hold=1):\n        {WARN.format('FutureWarning')}",
            "Deprecated: Use bake.",
            "",
        ),
    ],
)
def test_deprecations(app, code, whole, of_hold):
    kiln = Symbols.of(app, code)
    assert (kiln["kiln.fire"].deprecated, kiln["kiln.fire.hold"].deprecated) == (whole, of_hold)


def test_the_version_that_added_it(app):
    text = ".. versionadded:: 3.0\n   The other thing.\n\n.. versionadded:: 1.0\n\n"
    text += ":param cone: Heat.\n\n  .. versionadded:: 2.0"
    kiln = Symbols.of(app, with_docstring(text))
    assert (kiln["kiln.fire"].since, kiln["kiln.fire.cone"].since) == ("1.0", "2.0")
    assert "The other thing." in kiln["kiln.fire"].text


@pytest.mark.parametrize(
    "code",
    [
        'def fire(cone): ...\nfire.__doc__ = f"""Fires {{hot}}.\n\n{_shared}"""',
        '_form = "Fires {{hot}}.\\n\\n{}"\ndef fire(cone): ...\nfire.__doc__ = _form.format(_shared)',
        'def fire(cone): ...\nfire.__doc__ = "Fires {{hot}}.\\n\\n{args}".format(args=_shared)',
        'class fire:\n    __doc__ = f"Fires {{hot}}.\\n\\n{_shared}"\n    def __init__(self, cone): ...',
    ],
)
def test_a_docstring_that_is_put_together_from_the_modules_strings(app, code):
    kiln = Symbols.of(app, f'_shared = ":param cone: How hot."\n{code}')
    assert (kiln["kiln.fire"].text, kiln["kiln.fire.cone"].text) == ("Fires {hot}.", "How hot.")


@pytest.mark.parametrize("name", ["kiln.fire", "kiln.Shop.fire", "kiln.Shop.made", "kiln.run.step"])
def test_a_value_takes_what_its_class_is_called_with(app, name):
    code = """
    class Base:
        def __call__(self, cone, *, hold=0): ...
    class Firing(Base): ...
    class Shop:
        fire: Firing
        @property
        def made(self) -> Firing: ...
    fire = Firing()
    def run(step: Firing): ...
    """
    assert list(Symbols.of(app, code).parameters(name)) == ["cone", "hold"]


@pytest.mark.parametrize("made", ["_oven = Oven()", "_oven: Oven"])
def test_an_alias_of_a_bound_method_is_that_method(app, made):
    base = 'class Base:\n    def fire(self, cone=6):\n        """Fires.\n\n        :param cone: Heat."""\n'
    code = f"{base}class Oven(Base):\n    size = 1\n{made}\nfire = _oven.fire\nsize = _oven.size\n"
    kiln = Symbols.of(app, {"kiln/__init__.py": "from .ovens import fire, size", "kiln/ovens.py": code})
    assert (kiln["kiln.fire"].signatures, kiln["kiln.fire"].text) == (["def fire(cone=6)"], "Fires.")
    assert kiln["kiln.fire.cone"].text == "Heat."
    assert kiln["kiln.ovens.Oven.fire"].signatures == ["def fire(self, cone=6)"]
    assert kiln["kiln.size"].signatures == ["size = _oven.size"]

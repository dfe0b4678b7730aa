"""Go's packages as symbols."""

import pytest

from docmux_go.language.builds import systems_for
from docmux_go.language.comments import markdown
from go.kilns import KILN


def test_only_what_users_can_import_has_a_name(install):
    found = install(
        {
            "a.go": "// Copyright nobody.\n\npackage kiln\nfunc (p *Pot[T]) Fill() {}\nfunc (p Pot[T]) dry() {}\n",
            "doc.go": "// Package kiln fires pots.\npackage kiln\ntype Pot[T any] struct {\n\tSize, wall int\n}\n",
            "_old.go": "package kiln\nfunc Old()\n",
            "a_test.go": "package kiln\nfunc Helper()\n",
            "a_gen.go": "//go:build ignore\n\npackage main\nfunc Generate()\n",
            "go-glaze/a.go": "package glazes\nvar Blue = 1\n",
            "internal/heat/a.go": "package heat\nfunc Raise()\n",
            "cmd/kiln/a.go": "package main\nfunc Run()\n",
            "testdata/a.go": "package data\nfunc Load()\n",
        }
    )
    assert found.names() == ["glazes", "glazes.Blue", "kiln", "kiln.Pot", "kiln.Pot.Fill", "kiln.Pot.Size"]
    assert found.get("kiln").text == "Package kiln fires pots."
    assert (found.get(f"{KILN}.Pot.Fill").path, found.get("kiln.Pot").path) == ("a.go", "doc.go")
    assert found.get("kiln.Pot").signatures == ["type Pot[T any] struct"]
    assert not found.get(f"{KILN}/internal/heat.Raise")


def test_packages_of_one_name_go_by_their_paths(install):
    found = install({"a/pot/a.go": "package pot\nfunc A()\n", "b/pot/a.go": "package pot\nfunc B()\n"})
    assert {f"{KILN}/a/pot.A", f"{KILN}/b/pot.B"} < set(found.names())


def test_an_import_of_the_standard_library_is_no_other_package_of_that_name(install):
    found = install({"errors/a.go": "package errors\nfunc New()\n"})
    assert found.table().api.root("errors")
    assert not found.table().api.root("errors/")
    assert found.table("go").api.root("errors/")


def test_embedding_promotes_by_depth(install):
    found = install(
        """
        import ("io"; "example.com/go-clay/v2"; "example.com/absent")
        type Pot struct {
            *base
            Lid
            mud.Lump[int]
            io.Closer
            absent.Thing
        }
        func (Pot) Own() {}
        type base struct{ *Pot; Deep }
        func (base) Own() {}
        func (base) Clash() {}
        func (base) Hidden() {}
        type Lid struct{ Clash int }
        type Deep struct{ Clash, Weight, Far int }
        """,
        clay={"a.go": "package mud\ntype Lump[T any] struct{ Weight T }\nfunc (l *Lump[T]) Knead() {}\n"},
    )
    own = ["Lid", "Lump", "Closer", "Thing", "Own"]
    assert found.members("kiln.Pot") == [*own, "Pot", "Deep", "Hidden", "Weight", "Knead", "Close", "Far"]
    assert [found.get(f"kiln.Pot.{each}").owner.name for each in ("Own", "Weight")] == ["Pot", "Lump"]
    assert "kiln.Pot.Hidden" in found.names()
    assert "`absent.Thing`" in found.table().api.unexpanded(found.get("kiln.Pot"))[0]


def test_interfaces_may_share_methods(install):
    found = install(
        """
        import . "io"
        type A interface{ Closer; error }
        type B interface{ Closer; B }
        type Both interface {
            A
            B
            // Fire heats it.
            Fire(cone int) error
        }
        type Number interface {
            ~int | ~float64
        }
        """
    )
    assert found.members("kiln.Both") == ["Fire", "Close", "Error"]
    fire = found.get("kiln.Both.Fire")
    assert (fire.signatures, fire.text) == (["func Fire(cone int) error"], "Fire heats it.")
    assert "~int | ~float64" in found.get("kiln.Number").signatures[0]


def test_an_alias_has_methods_and_a_defined_type_only_fields(install):
    found = install(
        {
            "a.go": f'package kiln\nimport h "{KILN}/internal/heat"\ntype Same = h.Coil\ntype Like h.Coil\ntype O O\n',
            "internal/heat/a.go": "package heat\n// Coil glows.\ntype Coil struct{ Ohms int }\nfunc (Coil) Glow()\n",
        }
    )
    assert [found.members(f"kiln.{each}") for each in ("Same", "Like", "O")] == [
        ["Ohms", "Glow"],
        ["Ohms"],
        [],
    ]
    assert found.get("kiln.Same").text == "Coil glows."
    assert "kiln.Same.Glow" in found.names()
    assert [each.name for each in found.table().api.parameters(found.get("kiln.Same"))] == ["Ohms"]


def test_values_and_results_lead_to_their_types(install):
    found = install(
        """
        type Pot struct{ Lid *Pot; Lids []Pot }
        func New(size, depth int, _ bool, names ...string) (p *Pot, err error)
        func All() []Pot
        func Any[Pot any]() Pot
        var Built, Made = &Pot{}, New()
        var Copied = Made
        """
    )
    api = found.table().api
    assert all(found.get(f"kiln.{each}.Lid.Lid") for each in ("Built", "Made", "Copied"))
    assert not found.get("kiln.Pot.Lids.Lid")
    assert [api.result(found.get(f"kiln.{each}")) for each in ("New", "All", "Any")] == [
        found.get("kiln.Pot"),
        None,
        None,
    ]
    taken = [(each.name, each.passing, each.required) for each in found.get("kiln.New").parameters]
    assert taken[1:] == [("depth", "position", True), ("_", "position", True), ("names", "rest", False)]
    assert "Made by: `New`." in found.get("kiln.Pot").text


def test_grouped_constants(install):
    found = install(
        """
        type Cone int
        // The cones.
        const (
            Low Cone = iota - 1 // Barely warm.
            _
            // High is hot.
            //
            // Deprecated: use
            // Top.
            //
            // It cracks pots.
            High
            Top
            Bit = 1 << iota
        )
        """
    )
    low, high, top, bit = (found.get(f"kiln.{each}") for each in ("Low", "High", "Top", "Bit"))
    assert (low.signatures, low.text) == (["const Low Cone = -1"], "Barely warm.")
    assert (high.text, high.deprecated) == ("High is hot.\n\nIt cracks pots.", "Deprecated: use Top.")
    assert (top.signatures, top.text, bit.signatures) == (
        ["const Top Cone = 2"],
        "The cones.",
        ["const Bit = 1 << 4"],
    )
    assert found.get("kiln.Cone").text == "Values: `Low`, `Top`."


def test_build_tags_give_one_entry(install):
    found = install(
        {
            "a_windows.go": "package kiln\nfunc Open(handle int)\nfunc Registry()\n",
            "b.go": "//go:build unix && !slow\n\npackage kiln\nfunc Open(fd int)\n",
            "a.go": "//go:build slow\n\npackage kiln\nfunc Open(wait int)\nfunc Crawl()\n",
        }
    )
    assert found.names() == ["kiln", "kiln.Crawl", "kiln.Open", "kiln.Registry"]
    assert found.get("kiln.Open").path == "b.go"
    conditions = [found.get(f"kiln.{each}").condition for each in ("Open", "Registry", "Crawl")]
    assert conditions == ["", "Windows", "the build tags `slow`"]


@pytest.mark.parametrize(
    ("path", "constraint", "systems"),
    [
        ("windows.go", "!(js || darwin) && go1.21", ["Linux", "Windows"]),
        ("a_linux_arm.go", "", []),
        ("a_amd64.go", "js || linux && !race || plan9", ["Linux"]),
    ],
)
def test_constraints(path, constraint, systems):
    assert systems_for(path, constraint) == systems


def test_examples_go_with_their_symbols(install):
    example = "package kiln_test\nfunc ExamplePot_Fill_twice() {\n\tp.Fill()\n\t// Output: full\n}\n"
    example += "func ExampleGone() { kiln.Gone() }"
    found = install(
        {"a.go": "package kiln\ntype Pot int\n// Fills.\nfunc (Pot) Fill()\n", "example_test.go": example}
    )
    shown = "Fills.\n\n**Example (twice):**\n\n```go\np.Fill()\n// Output: full\n```"
    assert markdown(found.get("kiln.Pot.Fill").text) == shown


def test_comments_as_markdown(install):
    code = """
// Fire uses [Pot.Fill], [*io.Reader] and [the guide], not a[i] or <b>.
//
// # Steps
//
//   - Load it,
//     gently.
//   - Wait.
//
// Like so:
//
//\tx := m[Key]
//
// [the guide]: https://example.com/guide
//
//go:noinline
func Fire()
"""
    assert markdown(install(code).get("kiln.Fire").text).split("\n\n") == [
        "Fire uses `Pot.Fill`, `*io.Reader` and [the guide](https://example.com/guide), not a[i] or \\<b>.",
        "**Steps**",
        "- Load it, gently.\n- Wait.",
        "Like so:",
        "```go\nx := m[Key]\n```",
    ]


def test_a_broken_file_costs_only_itself_and_new_syntax_nothing(install):
    found = install(
        {
            "a.go": "package kiln\nfunc Half(a, {{\n",
            "b.go": "\ufeffpackage kiln\r\n\r\n// Whole is.\r\nfunc Whole() { _ = new(1 + 2) }",
        }
    )
    assert found.get("kiln.Whole").text == "Whole is."
    assert list(found.table().problems) == ["a.go"]

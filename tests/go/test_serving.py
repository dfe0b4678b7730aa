"""A Go project, served with no config."""

import pytest

from go.kilns import KILN, TOOLCHAIN, cached, requiring, under, variables
from support import Project, eventually

CODE = """package kiln

import "os"

const defaultSoakMinutes = 45

type Oven struct{ *Door }

type Door struct{}

type Errors []error

func (Errors) Last() error

// Latch keeps the heat in.
func (d *Door) Latch(tight bool) error {
retry:
	for {
		if os.Getenv("KILN_UNLATCHED") != "" {
			return fmt.Errorf("wants %d bolt(s), found %d", 2, 1)
		}
		panic("the hinge of '" + name + "' has melted away")
	}
}

func Connect() {}
"""
FILES = {
    "kiln.go": CODE,
    "pool/pool.go": "package pool\n\nfunc New() {}\n",
    "README.md": "# Kiln\n\nStoneware only.\n",
}


def start(project):
    project.write(
        {
            "app/go.mod": requiring(
                f"{KILN}/v2 v2.0.0", "example.com/absent v1.0.0", "example.com/x/net v0.1.0"
            )
        }
        | cached(f"{KILN}/v2", "v2.0.0", FILES)
        | cached("example.com/x/net", "v0.1.0", {"a/a.go": "package a\n\n// A stops it gently.\nfunc A()\n"})
        | under("goroot", TOOLCHAIN)
    )
    env = variables(project.path) | {"DOCMUX_SEARCH__WAIT_SECONDS": "45"}
    return project.start("serve", cwd=project.path / "app", env=env)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("go"))
    yield start(project)
    project.close()


@pytest.mark.parametrize(
    "name",
    [
        "kiln.Door.Latch",
        "Door.Latch",
        f"{KILN}/v2.Door.Latch",
        "(*kiln.Door).Latch",
        "kiln.(*Door).Latch",
        "kiln.Oven.Latch",
    ],
)
def test_names_as_users_write_them(server, name):
    reply = server.call("search_all", query=name)
    assert reply.startswith(f"1. deps://{KILN}/v2/kiln.go#")
    assert (
        "[version v2.0.0]\n   func " in reply and ".Latch(tight bool) error" in reply and "(d *" not in reply
    )
    assert "keeps the heat in" in server.read(name)
    assert server.read(reply.split()[1], view="code").startswith("func (d *Door) Latch(")


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("Error: wants 2 bolt(s), found 1", "In kiln.Door.Latch:"),
        (
            "panic: the hinge of 'a' has melted away\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:12 +0x1",
            "has melted away",
        ),
        ("Errors.Last", "kiln.Errors.Last"),
        ("KILN_UNLATCHED", "os.Getenv"),
        ("kiln default soak minutes", "= 45"),
        ("kiln stoneware", "README"),
        ("net/http stops it gently", "http.Server.Shutdown"),
    ],
)
def test_the_first_hit_holds_the_answer(server, query, answer):
    assert answer in server.call("search_all", query=query).partition("1. ")[2].partition("\n2. ")[0]


def test_a_short_name_of_several_packages(server):
    assert "math/rand.Intn" in server.read("rand.Intn")
    listed = server.error("read_uri", uri="rand.Int")
    assert "- math/rand.Int: Int is quick." in listed and "- crypto/rand.Int: Int is secure." in listed


def test_what_another_package_of_the_module_has_is_absent(server):
    assert server.error("read_uri", uri="pool.Connect") == "pool has no member `Connect`. It has: New."


def test_a_module_that_is_not_downloaded(server):
    assert "`go mod download`" in server.call("search_all", query="absent.Thing")


def test_an_upgrade_is_seen(project):
    server = start(project)
    assert "keeps the heat in" in server.read("kiln.Door.Latch")
    project.write(cached(f"{KILN}/v2", "v2.1.0", {"kiln.go": CODE.replace("heat in", "cat out")}))
    project.write({"app/go.mod": requiring(f"{KILN}/v2 v2.1.0")})
    reply = eventually(lambda: "v2.1.0]" in (text := server.call("read_uri", uri="kiln.Door.Latch")) and text)
    assert "keeps the cat out" in reply

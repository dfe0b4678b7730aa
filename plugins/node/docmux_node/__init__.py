"""Node: TypeScript declarations as symbols, and the packages that a project installs. Nothing is ever run."""

from docmux import Ecosystem, Language, hookimpl
from docmux_node.facts import DEFINITION, FACTS

TYPESCRIPT = Language(
    "node",
    (".d.ts", ".d.mts", ".d.cts"),
    "docmux_node.language.api:TypeScriptApi",
    fence="ts",
    scripts=(".js", ".mjs", ".cjs"),
    written=(".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
    imports=r"""(?:from |require\()["']([@\w][^"'\n]*)""",
    facts=FACTS,
    definition=DEFINITION,
    needs=("tree_sitter", "tree_sitter_typescript"),
)


@hookimpl
def docmux_languages() -> list[Language]:
    return [TYPESCRIPT]


# Of two packages with one name, Python's has always had the plain one.
@hookimpl(trylast=True)
def docmux_ecosystems() -> list[Ecosystem]:
    return [
        Ecosystem(
            "node", ("package.json", "pnpm-workspace.yaml"), "docmux_node.ecosystem.project:NodeProject"
        )
    ]

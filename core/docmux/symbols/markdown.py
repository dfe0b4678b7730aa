"""Symbols as Markdown: one of them, a whole file's, or those that fill a placeholder."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from docmux.markdown.fences import code_block, code_span
from docmux.names import counted
from docmux.sources.document import Document
from docmux.symbols.model import Symbol
from docmux.symbols.naming import Named
from docmux.symbols.prose import contained, item, titled
from docmux.symbols.wording import declaration, first_sentence, home_of, notes_on

MAX_LEVEL = 6
MAX_OVERLOADS_SIZE = 1_000
MAX_FOREIGN_OPTIONS = 100
"""A component may take every attribute of HTML."""
MAX_SUMMARIES = 80
"""With more members than this, their lines have only their names, so that all fit on one page."""
SUMMARY_SIZE = 90


def reference(symbol: Symbol, name: str, remarks: Sequence[str] = ()) -> str:
    """What a read shows. `remarks` are sentences about it that only the reader's project or wording explains."""
    heading, signature, *rest = _blocks(symbol, name, 1)
    has_members = symbol.kind != "function" or symbol.members
    members = _member_list(symbol, symbol.api.members(symbol)) if has_members else ""
    unexpanded = " ".join(symbol.api.unexpanded(symbol))
    # Whoever reads a value or a parameter asks about that, and not about its type.
    ordered = [members, unexpanded, *rest] if symbol.kind == "class" else [*rest, members, unexpanded]
    return _joined([heading, signature, " ".join(remarks), *ordered]) + "\n"


def document(path: str, entries: Sequence[Named], problem: str = "") -> Document | None:
    """The reference of one file, in the file's order, with members under their owners."""
    shown = dict.fromkeys(
        each for each in entries if each.symbol.kind != "module" or each.symbol.text or each.symbol.owner
    )
    if not shown:
        return None
    title = next((each for each in entries if not each.symbol.owner), None)
    inside: dict[Named | None, list[Named]] = defaultdict(list)
    for each in shown:
        inside[each.owner if each.owner in shown else None].append(each)
    lines: list[str] = []
    numbers: list[int] = []
    pending = [(each, 2) for each in reversed(inside[None]) if each is not title]
    pending += [(title, 1)] if title else []
    while pending:
        entry, level = pending.pop()
        heading, *rest = _blocks(entry.symbol, entry.name, level)
        # Above the signature, since an anchor that ends a section is taken for the next one's.
        anchors = "".join(f'<a id="{name}"></a>' for name in entry.other_names if '"' not in name)
        added = _joined([heading, anchors, *rest]).split("\n")
        first, last = entry.symbol.first_line, entry.symbol.last_line
        lines += [*added, ""]
        numbers += [*(min(first + row, last) for row in range(len(added) - 1)), last, last]
        # Inherited members come first, so that a class's last subsection ends where the class does.
        members = sorted(inside[entry], key=lambda each: first <= each.symbol.first_line <= last)
        pending += [(each, level + 1) for each in reversed(members)]
    problems = [f"{path}: {problem}"] if problem else []
    return Document("\n".join(lines), "" if title else path, line_numbers=numbers, problems=problems)


def placeholder(symbol: Symbol, name: str, level: int, wanted: Sequence[str] | None) -> str:
    """A symbol's section, then those of the `wanted` members, or with None, of all that it defines."""
    return _joined(_sections(symbol, name, level, wanted, set())) + "\n"


def _sections(
    symbol: Symbol, name: str, level: int, wanted: Sequence[str] | None, above: set[object]
) -> Iterator[str]:
    yield from _blocks(symbol, name, level)
    if wanted is not None:
        members = {key: member for key in wanted if (member := symbol.api.member(symbol, key))}
    elif symbol.kind in ("module", "class") and symbol.place not in above:
        members = {
            key: each for key, each in symbol.api.members(symbol).items() if _is_own(each, key, symbol)
        }
    else:
        members = {}
    for key, member in members.items():
        inner = f"{name}{symbol.table.language.separator}{key}"
        yield from _sections(member, inner, level + 1, None, above | {symbol.place})


def _is_own(member: Symbol, key: str, owner: Symbol) -> bool:
    """Whether a page about `owner` would show it: a submodule, or a public base, has a page of its own."""
    if owner.kind == "module":
        return member.kind != "module"
    return key in owner.members or home_of(member).startswith("_")


def _blocks(symbol: Symbol, name: str, level: int) -> list[str]:
    api = symbol.api
    return [
        f"{'#' * min(level, MAX_LEVEL)} {code_span(name)}",
        code_block(_signatures(symbol), symbol.table.language.fence) if symbol.signatures else "",
        contained(api.markdown(" ".join(notes_on(symbol, symbol.text)))),
        contained(api.markdown(symbol.text)),
        _parameter_list(symbol) if not symbol.is_parameter else "",
    ]


def _signatures(symbol: Symbol) -> str:
    first, *others = dict.fromkeys(symbol.signatures)
    if sum(map(len, others)) <= MAX_OVERLOADS_SIZE:
        return "\n".join([first, *others])
    # A variable's own line only names the type that has the signatures.
    shown = [first, others.pop(0)] if symbol.kind == "variable" else [first]
    return "\n".join([*shown, f"... and {counted(len(others), 'overload')}"] if others else shown)


def _parameter_list(symbol: Symbol) -> str:
    """Those of which there is more to say than its signatures do."""
    written, items = " ".join(symbol.signatures), []
    parameters = symbol.api.parameters(symbol)
    foreign = [each for each in parameters if each.table is not symbol.table]
    if len(foreign) > MAX_FOREIGN_OPTIONS:
        parameters = [each for each in parameters if each.table is symbol.table]
        homes = ", ".join(map(code_span, list(dict.fromkeys(filter(None, map(home_of, foreign))))[:5]))
        items.append(f"- {len(foreign)} options of other packages ({homes}). Read one by its name.")
    for each in parameters:
        text = each.api.markdown("\n\n".join(filter(None, [each.text, " ".join(notes_on(each, each.text))])))
        is_shown = declaration(each) in written
        if text or not is_shown:
            items.append(item(code_span(each.name if is_shown else declaration(each)), text))
    return contained(titled("Parameters", "\n".join(items))) if items else ""


def _member_list(owner: Symbol, members: Mapping[str, Symbol]) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for key, member in members.items():
        if owner.kind == "module" and key.startswith("__") and not member.text:
            continue
        line = f"- {key}{'()' if member.kind == 'function' else ''}{' (deprecated)' if member.deprecated else ''}"
        summary = first_sentence(member, SUMMARY_SIZE) if len(members) <= MAX_SUMMARIES else ""
        is_inherited = owner.kind == "class" and key not in owner.members and home_of(member)
        groups[f"From {code_span(home_of(member))}" if is_inherited else "Members"].append(
            f"{line}: {summary}" if summary else line
        )
    return "\n\n".join(f"{title}:\n" + "\n".join(lines) for title, lines in groups.items())


def _joined(blocks: Sequence[str] | Iterator[str]) -> str:
    return "\n\n".join(filter(None, blocks))

"""Entries as Markdown sections."""

from collections.abc import Iterable

from docmux import Document, code_block, code_span
from docmux_api.naming import Entry
from docmux_api.package import Definition, Package

MAX_LEVEL = 6
MAX_OVERLOADS_SIZE = 2_000
MAX_TEXTS_SIZE = 4_000
MAX_LISTED = 60


def document(package: Package, path: str, entries: list[Entry]) -> Document | None:
    """The reference of one file, in the file's order, with members under their owners."""
    shown = {each for each in entries if each.definition.kind != "module" or each.definition.text}
    # A module gives the document its title, unless something in it stands for the module.
    taken = {each.names[0] for each in shown if each.definition.kind != "module"}
    modules = (each for each in entries if each.place.kind == "module" and each.place.name)
    module = next((each for each in modules if each.names[0] not in taken), None)
    if not shown:
        return None
    nested = {each for owner in shown for each in _nested(owner, shown)}
    lines: list[str] = []
    numbers: list[int] = []

    def add(entry: Entry, level: int) -> None:
        members = _nested(entry, shown)
        added = section(package, entry, entry.names[0], level, members).split("\n")
        start, end = entry.place.start, entry.place.end
        lines.extend([*added, ""])
        numbers.extend([*(min(start + row, end) for row in range(len(added) - 1)), end, end])
        # Inherited members come first, so that a class's last subsection ends where the class does.
        for member in sorted(members, key=lambda each: (start <= each.place.start <= end, each.place.start)):
            add(member, level + 1)

    if module:
        add(module, 1)
    for entry in sorted(entries, key=lambda each: each.place.start):
        if entry in shown and entry is not module and entry not in nested:
            add(entry, 2)
    problems = [f"{path}: {package.problems[path]}"] if package.problems.get(path) else []
    return Document("\n".join(lines), "" if module else path, line_numbers=numbers, problems=problems)


def _nested(owner: Entry, shown: set[Entry]) -> list[Entry]:
    return [each for each in owner.members.values() if each.owner is owner and each in shown]


def section(package: Package, entry: Entry, name: str, level: int, members: Iterable[Entry]) -> str:
    """One entry, without its members. `members` are those that will follow it."""
    definition = entry.definition
    blocks = [f"{'#' * min(level, MAX_LEVEL)} {code_span(name)}"]
    anchors = "".join(f'<a id="{other}"></a>' for other in entry.names if other != name and '"' not in other)
    if definition.signatures:
        # Above the signature, since an anchor that ends a section is taken for the next one's.
        blocks += [anchors, code_block(_signatures(definition.signatures), package.language)]
    else:
        blocks.append(anchors)
    blocks += _texts(package, definition)
    if definition.kind == "class":
        following = set(members)
        elsewhere = [
            key for key, each in entry.members.items() if each not in following and each.owner is not entry
        ]
        blocks.append(_listed("Inherits from", [base.names[0] for base in entry.bases]))
        blocks.append(_listed("Also has", elsewhere))
    if not entry.owner and not package.owns(definition.path):
        blocks.append(f"Defined in {code_span(definition.path.rpartition('node_modules/')[2])}.")
    return "\n\n".join(filter(None, blocks))


def _texts(package: Package, definition: Definition) -> list[str]:
    """Its text, and what its overloads' texts add to that: they tend to repeat each other."""
    texts = [package.markdown(definition.text)]
    for text in map(package.markdown, definition.further_texts):
        has_room = sum(map(len, texts[1:])) < MAX_TEXTS_SIZE
        if has_room and not any(each.startswith(text.partition("\n\n")[0]) for each in texts):
            texts.append(text)
    return texts


def _signatures(signatures: list[str]) -> str:
    first, *others = dict.fromkeys(signatures)
    text = first
    for count, signature in enumerate(others):
        if len(text) + len(signature) > MAX_OVERLOADS_SIZE:
            return f"{text}\n... and {len(others) - count} more"
        text += f"\n{signature}"
    return text


def _listed(label: str, names: list[str]) -> str:
    rest = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
    return f"{label} {', '.join(map(code_span, names[:MAX_LISTED]))}{rest}." if names else ""

"""Adding an entry to a config's `sources`, with every other character left as it is."""

import json
import math
import re
from collections.abc import Iterator, Mapping

import yaml

from docmux.errors import DocmuxError
from docmux.inputs.yaml import load_yaml


def with_source(text: str, entry: Mapping[str, str]) -> str:
    """`text` with `entry` as its last source. The result is parsed again, to be sure that nothing else changed."""
    before = load_yaml(text.encode()) or {}
    line = yaml.safe_dump(dict(entry), default_flow_style=True, sort_keys=False, width=math.inf).strip()
    try:
        edited = _insert(text, line, json.dumps(entry))
        is_right = load_yaml(edited.encode()) == before | {"sources": [*(before.get("sources") or []), entry]}
    except (DocmuxError, yaml.YAMLError):
        is_right = False
    if not is_right:
        raise DocmuxError(
            "the config is laid out in a way that cannot be edited safely; add the source by hand"
        )
    return edited


def _insert(text: str, line: str, as_json: str) -> str:
    newline = next(iter(re.findall(r"\r\n?|\n", text)), "\n")
    tokens = list(yaml.scan(text))
    top = next((each for each in tokens if _opens(each)), None)
    if isinstance(top, yaml.FlowMappingStartToken):
        line = as_json  # The file may be JSON, and should stay so.
    found = list(_value_of_sources(tokens))
    if not found and isinstance(top, yaml.FlowMappingStartToken):
        return _splice(
            text, top.end_mark.index, f'"sources": [{line}]' + ("," if load_yaml(text.encode()) else "")
        )
    indent = " " * (top.start_mark.column if top else 0)
    if not found:
        ending = newline if text.strip("\ufeff") and text[-1] not in "\r\n" else ""
        return f"{text}{ending}{indent}sources:{newline}{indent}  - {line}{newline}"
    dashes = [each for each in found if isinstance(each, yaml.BlockEntryToken)]
    if isinstance(found[-1], yaml.FlowSequenceEndToken) and not dashes:
        comma = "" if isinstance(found[-2], yaml.FlowSequenceStartToken | yaml.FlowEntryToken) else ", "
        return _splice(text, found[-2].end_mark.index, comma + line)
    indent = " " * dashes[0].start_mark.column if dashes else f"{indent}  "
    last = next(each for each in reversed(found) if not isinstance(each, yaml.BlockEndToken))
    # A block of text takes the line break that ends it.
    end = len(text[: last.end_mark.index].rstrip())
    rest_of_line = re.split(r"[\r\n]", text[end:], maxsplit=1)[0]
    return _splice(text, end + len(rest_of_line), f"{newline}{indent}- {line}")


def _value_of_sources(tokens: list[yaml.Token]) -> Iterator[yaml.Token]:
    """The colon after the top-level key `sources`, then the tokens of its value."""
    depth, is_inside = 0, False
    for before, token in zip([None, *tokens], tokens, strict=False):
        closes = isinstance(token, yaml.BlockEndToken | yaml.FlowMappingEndToken | yaml.FlowSequenceEndToken)
        if is_inside and depth == 1 and (closes or isinstance(token, yaml.KeyToken | yaml.FlowEntryToken)):
            return
        if is_inside:
            yield token
        elif depth == 1 and isinstance(before, yaml.KeyToken) and isinstance(token, yaml.ScalarToken):
            is_inside = token.value == "sources"
        if _opens(token):
            depth += 1
        elif closes:
            depth -= 1


def _opens(token: yaml.Token) -> bool:
    blocks = yaml.BlockMappingStartToken | yaml.BlockSequenceStartToken
    return isinstance(token, blocks | yaml.FlowMappingStartToken | yaml.FlowSequenceStartToken)


def _splice(text: str, at: int, addition: str) -> str:
    return text[:at] + addition + text[at:]

"""YAML in which every scalar stays the text that was typed, so `1.10` and `no` survive."""

from typing import Any, ClassVar

import yaml

from docmux.errors import DocmuxError

MAX_DEPTH = 50
MAX_VALUES = 100_000


class _TextLoader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would keep the last of two equal keys and silently lose the first.
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def load_yaml(data: bytes, first_line: int = 1) -> Any:
    """Parse one document. `first_line` is where it starts in its file, for error messages."""
    try:
        _check_size(data)
        return yaml.load(data, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise DocmuxError(
            f"invalid YAML at line {line}: {error.problem}; "
            "indent with spaces, and quote values that hold ': ' or start with '*' or '@'"
        ) from None
    except yaml.YAMLError:
        raise DocmuxError("not UTF-8 text; save it as UTF-8") from None
    except (ValueError, LookupError, AttributeError, TypeError):
        raise DocmuxError("invalid YAML: a value does not fit its '!!' tag; remove the tag") from None


def _check_size(data: bytes) -> None:
    """Count values as if aliases were written out, before anything recurses into them."""
    total = 0
    sizes: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(data, _TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unclosed.pop()
            sizes[anchor] = total - start
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(unclosed) > MAX_DEPTH:
            raise DocmuxError(f"YAML is nested over {MAX_DEPTH} levels deep; flatten it")
        if total > MAX_VALUES:
            raise DocmuxError(f"YAML expands to over {MAX_VALUES:,} values; use fewer aliases")

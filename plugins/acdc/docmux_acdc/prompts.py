"""The files of `.acdc/prompts/`."""

from collections.abc import Iterable

from pydantic import Field

from docmux import DocmuxError, LenientModel, Prompt, PromptArgument, Root, read_front_matter, validate
from docmux_acdc.manifest import Text
from docmux_acdc.template import compile_template


class Argument(LenientModel):
    name: Text
    description: str = ""
    required: bool = True


class Header(LenientModel):
    name: Text
    description: Text
    arguments: list[Argument] = Field(default_factory=list)


def read_prompts(root: Root, paths: Iterable[str]) -> tuple[list[Prompt], list[str]]:
    """The prompts, and why each other file is not one."""
    prompts: dict[str, Prompt] = {}
    problems = []
    for path in paths:
        try:
            prompt = _parse(root.read_text(path))
            if prompts.setdefault(prompt.name, prompt) is not prompt:
                raise DocmuxError(f"another prompt is named {prompt.name!r}; rename one")
        except DocmuxError as error:
            reason = "; ".join(str(error).removeprefix(f"{path}: ").splitlines())
            problems.append(f"{path}: prompt skipped: {reason}")
    return list(prompts.values()), problems


def _parse(text: str) -> Prompt:
    front = read_front_matter(text)
    if front.problem:
        raise DocmuxError(front.problem)
    header = validate(Header, front.data)
    arguments = [PromptArgument(**each.model_dump()) for each in header.arguments]
    body = "\n".join(text.split("\n")[front.lines :])
    return Prompt(header.name, header.description, arguments, compile_template(body))

"""Prints the interface of the docmux that is installed. Each `interface.json` is what a release gave."""

import dataclasses
import inspect
import json
import sys
from importlib.metadata import entry_points

import click
from pydantic import BaseModel

import docmux
from docmux.cli.commands import docmux as commands
from docmux.config.settings import Config
from docmux.hooks.host import Plugins

# The manual named these as all that is public of the three classes.
MEMBERS = {
    "Root": "real resolve read_text read_bytes stamp walk",
    "Library": "of_type select choose locate read search budget",
    "Mount": "description root source source_as inventory uri path_of load outline read summary",
}


def parameters(function):
    """Their names in order, with `=` after each that may be left out."""
    found = inspect.signature(function).parameters.values()
    return [each.name + ("" if each.default is each.empty else "=") for each in found]


def calls():
    for name in docmux.__all__:
        thing = getattr(docmux, name)
        is_model = inspect.isclass(thing) and issubclass(thing, BaseModel)
        is_record = inspect.isclass(thing) and dataclasses.is_dataclass(thing)
        if inspect.isfunction(thing) or is_record or name in ("Root", "Globs", "Outline"):
            yield name, parameters(thing)
        if inspect.isclass(thing) and not is_model:
            own = [each for each in vars(thing) if not each.startswith("_")]
            for member in MEMBERS[name].split() if name in MEMBERS else own:
                value = getattr(thing, member)
                yield f"{name}.{member}", parameters(value) if inspect.isfunction(value) else []


def keys(model):
    for name, field in model.model_fields.items():
        nested = inspect.isclass(field.annotation) and issubclass(field.annotation, BaseModel)
        yield from (f"{name}.{key}" for key in keys(field.annotation)) if nested else [name]


def source_keys():
    types = Plugins().source_types().known
    own = {point.name for point in entry_points(group="docmux") if point.dist.name == "docmux"}
    return {name: list(keys(kind.settings)) for name, kind in types.items() if name in own}


def flags():
    context = click.Context(commands)
    return {
        name: [
            flag
            for each in commands.get_command(context, name).params
            for flag in each.opts
            if flag[0] == "-"
        ]
        for name in commands.list_commands(context)
    }


def interface():
    return {
        "names": docmux.__all__,
        "calls": dict(calls()),
        "flags": flags(),
        "keys": {"config": list(keys(Config))} | source_keys(),
    }


if __name__ == "__main__":
    json.dump(interface(), sys.stdout)

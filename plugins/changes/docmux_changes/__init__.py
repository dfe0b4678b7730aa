"""What differs between two versions of a package, and which of a project's lines that touches."""

from functools import partial
from pathlib import Path

import click
from pydantic import Field

from docmux import (
    DocmuxError,
    Library,
    Model,
    Offset,
    Tool,
    config_option,
    hookimpl,
    open_library,
    page,
    say,
)

TYPE = "packages"


class PackageChanges(Model):
    package: str = Field("", description="Default: all that were upgraded, and what is deprecated.")
    old: str = Field(
        "", description="A version. Default: the installed one, or with no `new` the one before."
    )
    new: str = Field("", description="A version, or latest. Default: the installed one.")
    all: bool = Field(False, description="List every change and line.")
    offset: Offset = 0


def package_changes(library: Library, call: PackageChanges) -> str:
    # The handshake does not wait for these.
    from docmux_changes import reply
    from docmux_changes.upgrades import Asked, reports_on

    asked = Asked(call.package.strip(), call.old.strip(), call.new.strip(), call.all, is_tool=True)
    reports = reports_on(library, library.of_type(TYPE), asked)
    return page(reply.text(reports, asked), call.offset, budget=library.budget())


class Failure(click.ClickException):
    exit_code = 2


@click.command()
@click.argument("package", default="")
@click.option("--old", default="", metavar="V", help="A version or a path. Default: the installed version.")
@click.option("--new", default="", metavar="V", help="A version or a path. Default: the installed version.")
@click.option("--all", "everything", is_flag=True, help="List every change and every line.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@config_option
def changes(package: str, old: str, new: str, everything: bool, as_json: bool, config: Path | None) -> None:
    """Say what an upgrade changes, and which of the project's lines it breaks.

    With neither --old nor --new, the old version is the one that the project had before. The exit status is 1 if a
    line breaks, and 2 if the versions could not be compared.
    """
    from docmux_changes import reply
    from docmux_changes.upgrades import Asked, reports_on

    asked = Asked(package.strip(), old.strip(), new.strip(), everything)
    try:
        library = open_library(config)
        reports = reports_on(library, library.of_type(TYPE), asked)
    except DocmuxError as error:
        raise Failure(str(error)) from None
    say(reply.as_json(reports, asked) if as_json else reply.text(reports, asked))
    status = 2 if any(each.error for each in reports) else int(any(each.breaks for each in reports))
    click.get_current_context().exit(status)


@hookimpl
def docmux_tools(library: Library) -> list[Tool]:
    description = (
        "Before or after an upgrade: which lines of this project break between two versions of a package, "
        "and what to write instead."
    )
    tool = Tool("package_changes", description, PackageChanges, partial(package_changes, library))
    return [tool] if library.of_type(TYPE) else []


@hookimpl
def docmux_commands() -> list[click.Command]:
    return [changes]

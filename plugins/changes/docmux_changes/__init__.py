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
from docmux_changes.model import Request

SOURCE_TYPE = "packages"


class PackageChanges(Model):
    package: str = Field("", description="Default: all that were upgraded, and what is deprecated.")
    old: str = Field(
        "", description="A version. Default: the installed one, or with no `new` the one before."
    )
    new: str = Field("", description="A version, or latest. Default: the installed one.")
    all: bool = Field(False, description="List every change and line.")
    offset: Offset = 0


def package_changes(library: Library, call: PackageChanges) -> str:
    # Imported here, so that the handshake does not wait for them.
    from docmux_changes.as_text import as_text
    from docmux_changes.reports import reports_on

    request = Request(call.package.strip(), call.old.strip(), call.new.strip(), call.all, is_tool=True)
    reports = reports_on(library, library.of_type(SOURCE_TYPE), request)
    return page(as_text(reports, request), call.offset, budget=library.budget())


class NotComparedError(click.ClickException):
    exit_code = 2


@click.command()
@click.argument("package", default="")
@click.option("--old", default="", metavar="V", help="A version or a path. Default: the installed version.")
@click.option("--new", default="", metavar="V", help="A version or a path. Default: the installed version.")
@click.option("--all", "lists_all", is_flag=True, help="List every change and every line.")
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
@config_option
def changes(package: str, old: str, new: str, lists_all: bool, wants_json: bool, config: Path | None) -> None:
    """Say what an upgrade changes, and which of the project's lines it breaks.

    With neither --old nor --new, the old version is the one that the project had before. The exit status is 1 if a
    line breaks, and 2 if the versions could not be compared.
    """
    from docmux_changes.as_json import as_json
    from docmux_changes.as_text import as_text
    from docmux_changes.reports import reports_on

    request = Request(package.strip(), old.strip(), new.strip(), lists_all)
    try:
        library = open_library(config)
        reports = reports_on(library, library.of_type(SOURCE_TYPE), request)
    except DocmuxError as error:
        raise NotComparedError(str(error)) from None
    say(as_json(reports, request) if wants_json else as_text(reports, request))
    status = 2 if any(each.error for each in reports) else int(any(each.breaks for each in reports))
    click.get_current_context().exit(status)


@hookimpl
def docmux_tools(library: Library) -> list[Tool]:
    description = (
        "Before or after an upgrade: which lines of this project break between two versions of a package, "
        "and what to write instead."
    )
    tool = Tool("package_changes", description, PackageChanges, partial(package_changes, library))
    return [tool] if library.of_type(SOURCE_TYPE) else []


@hookimpl
def docmux_commands() -> list[click.Command]:
    return [changes]

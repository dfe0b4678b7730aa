"""`docmux freeze`: any source, written as a catalogue."""

import json
import logging
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from docmux import DocmuxError, Mount, open_source, rewrite_links
from docmux_catalogue.format import MAX_ID, MAX_TITLE, UNRELEASED, base_path, parse_catalogue, sha256
from docmux_catalogue.source import CatalogueSource

log = logging.getLogger("docmux")


@click.command()
@click.argument("source")
@click.option("--version", required=True, help="The release that it documents, such as 1.2.0.")
@click.option("--channel", help=f"{UNRELEASED!r}, or by default the version.")
@click.option("--output", required=True, type=Path, metavar="FILE", help="The catalogue to write.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option("--config", type=Path, metavar="FILE", help="The config that names SOURCE.")
def freeze(
    source: str, version: str, channel: str | None, output: Path, force: bool, config: Path | None
) -> None:
    """Write a catalogue from SOURCE, a configured source's name or a path."""
    if os.path.lexists(output) and not force:
        raise DocmuxError(f"{output} exists; pass --force to replace it")
    base = base_path(channel or version)
    pages = [
        page | {"sha256": sha256(page["markdown"]), "url": f"{base}/{page['id']}.md"}
        for page in _pages(open_source(source, config))
    ]
    top = {"schemaVersion": 1, "packageVersion": version, "channel": channel or version, "basePath": base}
    data = json.dumps(top | {"pages": pages}, ensure_ascii=False, indent=1).encode(errors="replace") + b"\n"
    try:
        parse_catalogue(data)
    except DocmuxError as error:
        raise DocmuxError(f"nothing is written, as it would not load: {error}") from None
    _write(output, data)
    log.info("wrote %s (pages: %d)", output, len(pages))


def _pages(mount: Mount) -> Iterator[dict[str, Any]]:
    inventory = mount.inventory()
    if isinstance(mount.source, CatalogueSource):
        yield from (page.model_dump() for page in mount.source.pages.values())
        return
    for problem in inventory.listing.problems:
        log.warning("%s", problem)
    ids = _ids(inventory.listing.stamps, inventory.addresses.of_path)

    def retarget(start: str, target: str, fragment: str) -> str | None:
        path = inventory.addresses.linked(target)
        if not path:
            return None
        link = posixpath.relpath(f"/{ids[path]}.md", posixpath.dirname(f"/{start}"))
        if not fragment:
            return link
        return f"{link}#{re.sub(r'[ ()<>%]', lambda found: quote(found[0]), fragment)}"

    for path, id in ids.items():
        try:
            document = mount.load(path)
            markdown = rewrite_links(document.text, path, partial(retarget, id))
        except DocmuxError as error:
            log.warning("left out: %s", error)
            continue
        for problem in document.problems:
            log.warning("%s: %s", path, problem)
        summary = mount.summary(path)
        # Other readers of the format count UTF-16 units.
        title = summary.title.encode("utf-16-le")[: 2 * MAX_TITLE].decode("utf-16-le", "ignore")
        yield {"id": id, "title": title, "summary": summary.description, "markdown": markdown}


def _ids(paths: Iterable[str], addresses: dict[str, str]) -> dict[str, str]:
    """Each path's page id. Where an address would lose letters or clash, a hash of it keeps the id distinct."""
    ids = dict.fromkeys(paths, "")
    taken = set()
    for path in sorted(ids, key=lambda path: (_slug(addresses[path]) != addresses[path], path)):
        address = addresses[path]
        id = _slug(address)
        loses_letters = any(char.isalpha() and not _slug(char) for char in address)
        if not id or id in taken or len(id) > MAX_ID or loses_letters:
            id = f"{id[: MAX_ID - 9].rstrip('/-') or 'page'}-{sha256(address)[:8]}"
        taken.add(id)
        ids[path] = id
    return ids


def _slug(address: str) -> str:
    decomposed = unicodedata.normalize("NFKD", address)
    plain = "".join(char for char in decomposed if not unicodedata.combining(char)).lower()
    steps = ("-".join(re.findall("[a-z0-9]+", step)) for step in plain.split("/"))
    return "/".join(filter(None, steps))


def _write(output: Path, data: bytes) -> None:
    """Write the file, whole or not at all."""
    temporary = output.parent / f".{output.name}.{os.getpid()}.tmp"
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(output)
    except OSError as error:
        raise DocmuxError(f"cannot write {output} ({error.strerror}); choose another --output") from None
    finally:
        with suppress(OSError):
            temporary.unlink()

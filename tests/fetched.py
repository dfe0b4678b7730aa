"""Making what the tests of fetching serve, and reading what they got."""

import io
import tarfile


def html(title, *links, head="", body="Some words about it."):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<html><head>{head}</head><body><h1>{title}</h1><p>{body}</p>{anchors}</body></html>"


def moved(target, status=302):
    return status, {"Location": target}, ""


def tar(files):
    """A value is a file's text, or a dict of the header's fields."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            info, body = tarfile.TarInfo(name), b"" if isinstance(content, dict) else content.encode()
            for key, value in (content if isinstance(content, dict) else {"size": len(body)}).items():
                setattr(info, key, value)
            archive.addfile(info, io.BytesIO(body))
    return data.getvalue()


def files(copy):
    found = (path for path in sorted(copy.root.rglob("*")) if path.is_file())
    return {path.relative_to(copy.root).as_posix(): path.read_text("utf-8-sig", "replace") for path in found}

"""Hands the app's link to its owner, and to no other user of the machine."""

import html
import os
import stat
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_SNAP_FOLDERS = (Path("/snap"), Path("/var/lib/snapd/snap"))
_REDIRECT_FILE_SECONDS = 120  # Ample for a browser to start.


def print_links(links: Sequence[str]) -> None:
    """Print the app's links, unless other users could read the output."""
    if _make_output_private():
        lines = ["clinic is running. Open this link, and keep it to yourself:", "", *links]
    else:
        lines = ["clinic is running. Its link is not shown, since others can read this file."]
    print("", *(f"  {line}".rstrip() for line in lines), "", sep="\n", flush=True)


def _make_output_private() -> bool:
    """Make standard output private if it is a log file. Return False if that fails."""
    if sys.platform == "win32":  # There, a file has the permissions of its folder.
        return True
    try:
        mode = os.fstat(sys.stdout.fileno()).st_mode
        if stat.S_ISREG(mode) and mode & (stat.S_IRGRP | stat.S_IROTH):
            os.fchmod(sys.stdout.fileno(), 0o600)
    except OSError:
        return False
    return True


@contextmanager
def browser_opened(link: str) -> Iterator[None]:
    """Open `link` through a short-lived, owner-only file that redirects to it.

    Given to the browser directly, the link would be in its command line, for all to see in `ps`.
    """
    try:
        path = _write_redirect(link)
    except OSError as error:
        print(f"clinic: can't open the browser: {error.strerror}", file=sys.stderr)
        yield
        return
    removal = threading.Timer(_REDIRECT_FILE_SECONDS, path.unlink, kwargs={"missing_ok": True})
    removal.daemon = True
    removal.start()
    # With some browsers the call returns only when they are closed.
    threading.Thread(target=webbrowser.open, args=(path.as_uri(),), daemon=True).start()
    try:
        yield
    finally:
        removal.cancel()
        path.unlink(missing_ok=True)


def _write_redirect(link: str) -> Path:
    # A snap, as Ubuntu's browsers are, sees neither /tmp nor the home folder's hidden parts.
    has_snaps = any(folder.is_dir() for folder in _SNAP_FOLDERS)
    descriptor, name = tempfile.mkstemp(".html", "open-clinic-", Path.home() if has_snaps else None)
    target = html.escape(link)
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={target}">'
            f'<title>clinic</title><a href="{target}">Open clinic</a>'
        )
    return Path(name)

"""The `clinic` command. Each subcommand imports its heavy parts only when it runs."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence

from clinic import __version__
from clinic.cli import (
    analyze,
    app,
    compare,
    correct,
    evaluate,
    export,
    live,
    screen,
    share,
    tag,
    train,
)
from clinic.core.errors import ClinicError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or the process's own, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="clinic",
        description="Disfluency analysis of patient-clinician conversations, offline.",
    )
    parser.add_argument("--version", action="version", version=f"clinic {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (
        app,
        analyze,
        live,
        export,
        share,
        screen,
        correct,
        compare,
        tag,
        train,
        evaluate,
    ):
        module.register(commands)
    options = parser.parse_args(arguments)
    # Threads that spin while they wait make torch many times slower beside any other busy program.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    # Importing torch makes very many lasting objects, which the collector would search repeatedly.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)
    try:
        return int(options.run(options) or 0)
    except ClinicError as error:
        print(f"clinic: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:  # Such as a name that is too long, or a full disk.
        place = f"{error.filename}: " if error.filename else ""
        print(f"clinic: {place}{error.strerror or type(error).__name__}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _skip_last_collection() -> None:
    """Save the collector's search at exit, which frees nothing that the system would not."""
    # Triton, which torch imports if it is installed, prints a page of warnings unless it is freed.
    if "triton" not in sys.modules:
        gc.freeze()

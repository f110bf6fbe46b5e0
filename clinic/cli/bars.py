"""Shows progress bars and messages on the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from clinic.core.progress import Progress


def tell(message: str) -> None:
    """Print a line on standard error, above any bar."""
    tqdm.write(f"clinic: {message}", sys.stderr)


@contextmanager
def stage_bar() -> Iterator[Progress]:
    """Show a bar for the current stage. Without a terminal, announce only downloads."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    current = ""
    with tqdm(total=100, bar_format=layout, leave=False, disable=None) as bar:

        def progress(stage: str, done: float) -> None:
            nonlocal current
            if stage != current:
                current = stage
                if not bar.disable:
                    bar.set_description_str(stage, refresh=False)
                    bar.reset()
                elif stage.startswith("Downloading"):
                    print(stage, file=sys.stderr)
            bar.update(100 * done - bar.n)

        yield progress

"""A correction's processor time and size on 50,000 synthetic words, against release 0.1.0's.

    git worktree add ../release 7d6dae0
    python -m tests.benchmarks.corrections ../release

A correction is what the app does for a click: the edit, measuring and screening, and saving.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import clinic
from tests.builders import TURNS, word_table

REPEATS = 5
WORDS = sum(len(text.split()) for _, text in TURNS)
# Each gets the position at which one round of `TURNS` begins.
CORRECTIONS: dict[str, Callable[[Any, int], Any]] = {
    "reject a repair": lambda editor, at: editor.reject([at + 9]),
    "mark a repair": lambda editor, at: editor.mark_repair([at + 15], replaced=True),
    "fix a word": lambda editor, at: editor.rewrite([at + 12], "rest"),
    "move a word": lambda editor, at: editor.move([at + 8], "Doctor"),
}


def stored(workspace: Any, analysis: Any) -> tuple[Callable[..., Any], Callable[..., object]]:
    """Stores the analysis, and returns what makes and saves a correction."""
    if not hasattr(workspace, "history"):  # That is the earlier release.
        corrections = import_module("clinic.pipeline.corrections")
        options = import_module("clinic.core.options").Options()
        stages = import_module("clinic.pipeline.run").Stages.load(options)
        key = workspace.add_analysis(analysis, None).id
        return lambda each: corrections.Editor(each, stages), lambda n, each: workspace.save(
            key, each, n
        )

    from clinic.pipeline.corrections.editor import Editor
    from clinic.workspace.importing import import_analysis

    key = import_analysis(workspace, analysis).id
    return Editor, lambda n, each: workspace.history.save_edit(key, n, each)


def measure(folder: Path) -> dict[str, tuple[float, float]]:
    """Return each correction's shortest processor time in seconds, and its mean stored bytes."""
    from clinic.workspace.store import Workspace

    analysis = clinic.analyze(word_table(folder / "long.csv", TURNS * (50_000 // WORDS + 1)))
    editor_of, save = stored(Workspace(folder / "workspace"), analysis)
    database, revision, results = folder / "workspace" / "workspace.sqlite", 1, {}
    gc.freeze()  # As the app does.
    gc.set_threshold(100_000)
    for name, correct in CORRECTIONS.items():
        seconds, size = [], database.stat().st_size
        for _ in range(REPEATS):
            start = time.process_time()
            analysis = correct(editor_of(analysis), 50 * revision * WORDS)
            save(revision, analysis)
            seconds.append(time.process_time() - start)
            revision += 1
        results[name] = min(seconds), (database.stat().st_size - size) / REPEATS
    return results


def in_checkout(root: Path) -> Any:
    environment = os.environ | {"PYTHONPATH": str(root.resolve()), "OMP_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, "-P", __file__], env=environment))


if __name__ == "__main__":
    if len(sys.argv) == 1:
        with tempfile.TemporaryDirectory() as name:
            print(json.dumps(measure(Path(name))))
    else:
        old, new = in_checkout(Path(sys.argv[1])), in_checkout(Path(__file__).parents[2])
        for name, (seconds, size) in new.items():
            old_seconds, old_size = old[name]
            print(
                f"{name}: {seconds:.2f} s against {old_seconds:.2f} s, a ratio of "
                f"{seconds / old_seconds:.2f}; {size:.0f} bytes against {old_size:.0f}"
            )

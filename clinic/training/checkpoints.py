"""The checkpoint from which a training run that was cut short goes on."""

import io
from pathlib import Path
from typing import Any

import torch

from clinic.core.errors import InputError
from clinic.system.files import write_files

CHECKPOINT = "checkpoint.pt"


def write_checkpoint(folder: Path, record: dict[str, Any], state: dict[str, Any]) -> None:
    """Save a run's state, with the `record` of its settings and data."""
    buffer = io.BytesIO()
    torch.save(state | {"record": record}, buffer)
    write_files(folder, {CHECKPOINT: buffer.getvalue()})


def read_checkpoint(folder: Path, record: dict[str, Any]) -> dict[str, Any] | None:
    """Return the state of the run in this folder, if there is one. Refuse another kind of run."""
    path = folder / CHECKPOINT
    if not path.exists():
        return None
    state: dict[str, Any] = torch.load(path, weights_only=True)
    if state["record"] != record:
        raise InputError(
            f"{path}: is from a run with other settings or data; delete it or use another folder"
        )
    return state

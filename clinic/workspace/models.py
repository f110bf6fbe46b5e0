"""The cohort models that were trained in the app, and which of them is applied."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinic.core.errors import InputError
from clinic.core.progress import Progress
from clinic.files import staged, write_files, writing_to
from clinic.screening import cohort, manifest
from clinic.screening.classifier import FILE_NAME, Classifier
from clinic.screening.manifest import Manifest
from clinic.screening.plan import Plan, Study
from clinic.screening.staleness import describe_staleness
from clinic.workspace.store import Workspace
from clinic.workspace.studies import split_by_date, study_of
from clinic.writers.model_files import RESULTS_FILE, model_files, outdated_file

_ACTIVE = "active_model"
_IN_BIN = "in-bin"  # A file of this name in a model's folder.


class Models:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.folder / "models"

    def folder_of(self, key: str) -> Path:
        return self._folder / key

    def all(self, *, in_bin: bool = False) -> dict[str, Classifier]:
        """Those outside the bin, or else those in it; the newest first."""
        paths = sorted(self._folder.glob(f"*/{FILE_NAME}"), key=lambda path: -path.stat().st_mtime)
        keys = (path.parent.name for path in paths if self._is_in_bin(path.parent.name) == in_bin)
        return {key: Classifier.load(self.folder_of(key)) for key in keys}

    def train(self, study: Study, plan: Plan, progress: Progress, test_from: str = "") -> str:
        """Returns its key. People first seen from the date `test_from` are its test set."""
        study, test = split_by_date(study, test_from) if test_from else (study, None)
        if test and not test.rows:
            raise InputError(
                f"nobody was first seen on or after {test_from}, so there is no test set"
            )
        key, trained = secrets.token_hex(8), cohort.train(study, plan, progress, test)
        run = replace(Manifest.of(plan, trained.classifier, trained.record), test_from=test_from)
        write_files(self.folder_of(key), model_files(trained, run))
        return key

    def train_on_workspace(self, plan: Plan, test_from: str, progress: Progress) -> str:
        study = study_of(self._workspace, plan.task, plan.target)
        return self.train(study, plan, progress, test_from)

    def results(self, key: str) -> dict[str, Any]:
        return cohort.VALIDATION.read(self.folder_of(key) / RESULTS_FILE)

    def manifest(self, key: str) -> Manifest | None:
        """None for a model of version 1."""
        path = self.folder_of(key) / manifest.FILE_NAME
        return manifest.FORMAT.read(path) if path.exists() else None

    def outdated(self, key: str) -> str:
        """Say what has become of its training and test rows, or return "" if nothing has."""
        model = Classifier.load(self.folder_of(key))
        if model.demonstration or not model.training_rows:
            return ""
        run, study = self.manifest(key), study_of(self._workspace, model.task, model.target)
        return describe_staleness(model, run.record if run else None, study, study)

    def download(self, key: str, name: str) -> bytes:
        """Read one of a model's files. If the model is out of date, the copy says so."""
        folder, outdated, run = self.folder_of(key), self.outdated(key), self.manifest(key)
        if not (outdated and run):
            return (folder / name).read_bytes()
        return outdated_file(folder, name, run, outdated)

    @property
    def active_key(self) -> str:
        """Empty if none is applied, as also when the one that was has gone."""
        key = self._workspace.setting(_ACTIVE)
        is_there = key and (self.folder_of(key) / FILE_NAME).exists() and not self._is_in_bin(key)
        return key if is_there else ""

    def active(self) -> Classifier | None:
        key = self.active_key
        return Classifier.load(self.folder_of(key)) if key else None

    def activate(self, key: str) -> None:
        """An empty key applies no model."""
        if key and key not in self.all():
            raise InputError("this model was deleted, so it can't be applied")
        self._workspace.set_setting(_ACTIVE, key)

    def deactivate(self, key: str) -> None:
        if key == self.active_key:
            self.activate("")

    def put_in_bin(self, key: str) -> None:
        self.deactivate(key)
        if self.folder_of(key).exists():
            write_files(self.folder_of(key), {_IN_BIN: b""})

    def restore(self, key: str) -> None:
        if not self.folder_of(key).exists():
            raise InputError("this model was deleted for good")
        with writing_to(self._folder):
            (self.folder_of(key) / _IN_BIN).unlink(missing_ok=True)

    def erase(self, keys: Iterable[str]) -> None:
        """Removes from the disk those of these that are in the bin."""
        for key in filter(self._is_in_bin, keys):
            # Moved first, so that a kill can't leave half a model that has lost its mark.
            with writing_to(self._folder), staged(self._folder, {}) as aside:
                self.folder_of(key).rename(aside / key)

    def _is_in_bin(self, key: str) -> bool:
        return (self.folder_of(key) / _IN_BIN).exists()

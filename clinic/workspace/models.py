"""The cohort models that were trained in the app, and which of them is applied."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from clinic.cohort import manifest
from clinic.cohort import train as cohort
from clinic.cohort.classifier import FILE_NAME, Classifier
from clinic.cohort.manifest import Manifest
from clinic.cohort.membership import TrainingRow
from clinic.cohort.plan import Plan, Study
from clinic.cohort.results import VALIDATION
from clinic.cohort.staleness import find_staleness
from clinic.core.errors import InputError
from clinic.core.explanations import Staleness
from clinic.core.progress import Progress
from clinic.exports.model_files import RESULTS_FILE, model_files, outdated_file
from clinic.measures.row import FeatureRow
from clinic.system.files import write_files
from clinic.workspace.shelf import Shelf
from clinic.workspace.studies import split_by_date, study_of


class Models(Shelf[Classifier]):
    noun = "model"
    folder_name = "models"
    file_name = FILE_NAME
    setting = "active_model"

    def load(self, key: str) -> Classifier:
        return Classifier.load(self.folder_of(key))

    def train(self, study: Study, plan: Plan, progress: Progress, test_from: str = "") -> str:
        """Train a model and return its key. People first seen from `test_from` are its test set."""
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
        return VALIDATION.read(self.folder_of(key) / RESULTS_FILE)

    def manifest(self, key: str) -> Manifest | None:
        """Read a model's manifest, or return None for a model of version 1."""
        path = self.folder_of(key) / manifest.FILE_NAME
        return manifest.FORMAT.read(path) if path.exists() else None

    def staleness(self, key: str) -> Staleness | None:
        """Find what has become of a model's training and test rows, if anything."""
        model = self.load(key)
        if model.demonstration or not model.training_rows:
            return None
        run, study = self.manifest(key), study_of(self._workspace, model.task, model.target)
        return find_staleness(model, run.record if run else None, study, study)

    def was_made_from(self, key: str, rows: Sequence[FeatureRow]) -> bool:
        """Tell whether any of these rows is among a model's training or test rows."""
        model, run = self.load(key), self.manifest(key)
        tested = [each.row for each in run.record.test] if run and run.record else []
        recorded = (*model.training_rows, *tested)
        names, contents = {each.name for each in recorded}, {each.content for each in recorded}
        own = (TrainingRow.of(row, model.features) for row in rows)
        return any(each.name in names or each.content in contents for each in own)

    def download(self, key: str, name: str) -> bytes:
        """Read one of a model's files. If the model is out of date, the copy says so."""
        self.require(key)
        folder, staleness, run = self.folder_of(key), self.staleness(key), self.manifest(key)
        if not (staleness and run):
            return (folder / name).read_bytes()
        return outdated_file(folder, name, run, staleness)

"""A training that fails or is cut short leaves a notice, until someone has seen it."""

import shutil
import threading

import pytest

from clinic.core.errors import ClinicError, InputError
from clinic.core.remedies import Remedy
from clinic.workspace.store import Workspace
from clinic.workspace.training_job import TrainingJob


def finish(job):
    job._thread.join()
    return job


def failing(error):
    def train(progress):
        raise error

    return train


def test_a_failure_is_kept_until_it_is_dismissed_and_names_no_earlier_model(workspace):
    job = TrainingJob(workspace)
    job.start("first", lambda progress: "key")
    assert (finish(job).model_key, job.failure()) == ("key", "")
    job.start("second", failing(InputError("it has no labels", Remedy.GIVE_LABELS)))
    seen = 'The model "second" was not trained: it has no labels; attach a table that has one.'
    assert (finish(job).model_key, TrainingJob(workspace).failure()) == ("", seen)

    job.start("third", failing(ValueError("a patient's words")))
    finish(job).dismiss(seen)
    assert job.failure() == 'The model "third" was not trained: clinic failed on it (ValueError).'
    job.dismiss(job.failure())
    assert not job.failure()


def test_a_training_runs_once_and_leaves_a_notice_if_the_app_is_stopped(workspace, tmp_path):
    job, begun, may_end = TrainingJob(workspace), threading.Event(), threading.Event()

    def train(progress):
        progress("Validating", 0.5)
        begun.set()
        may_end.wait()
        return "key"

    job.start("long", train)
    job.start("again", failing(AssertionError()))
    begun.wait()
    try:
        other_app = TrainingJob(workspace)
        assert (job.name, job.done, job.failure(), other_app.failure()) == ("long", 0.5, "", "")
        with pytest.raises(ClinicError, match="another clinic is training"):
            other_app.start("other", train)
        # What a kill would leave on the disk at this moment.
        left = Workspace(shutil.copytree(workspace.folder, tmp_path / "restarted"))
    finally:
        may_end.set()
    assert "stopped before it had finished" in TrainingJob(left).failure()
    assert not finish(job).failure()

"""A share that is prepared in the background."""

import threading

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.sharing.run import Choices
from clinic.workspace.importing import import_analysis
from clinic.workspace.sharing import ShareJob
from tests.builders import TURNS, word_table


@pytest.fixture
def recordings(workspace, tmp_path):
    import_analysis(workspace, clinic.analyze(word_table(tmp_path / "a.csv", TURNS)))
    return workspace.recordings()


def test_a_refusal_reaches_whoever_waits(workspace, recordings):
    job = ShareJob(workspace, recordings, Choices(formats=["papyrus"]))
    with pytest.raises(InputError, match="no format papyrus"):
        job.outcome.result()


@pytest.mark.slow
def test_a_cancelled_share_writes_nothing(workspace, recordings):
    threads = set(threading.enumerate())
    job = ShareJob(workspace, recordings, Choices())
    assert job.outcome.cancel()
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    assert job.stage in ("Starting", "Finding names")
    assert not list(workspace.folder.rglob("*.json"))

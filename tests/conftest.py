"""What all the tests share: the real models, the command, and the public corpora if present."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import clinic
from clinic.cli import main
from clinic.workspace.store import Workspace
from tests.builders import CONSULTATION

# Each test process has one core. More threads would only wait for each other.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skipping((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skipping((yield))


def _without_skipping(report):
    """In CI a test that skips has shown nothing, and so fails."""
    if report.skipped and os.environ.get("CLINIC_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"not allowed to skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def tagger():
    return clinic.Tagger.load()


@pytest.fixture(scope="session")
def sample():
    """The analysis of the synthetic recording."""
    return clinic.analyze(CONSULTATION)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("CLINIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public corpora are absent; set CLINIC_DATA (see docs/development.md)")
    return folder


@pytest.fixture
def run(capsys):
    """Runs `clinic`, checks its exit status, and returns what it printed."""

    def command(*arguments, status=0):
        capsys.readouterr()
        returned = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return command


@pytest.fixture
def workspace(tmp_path):
    """The same that the `app` fixture serves."""
    return Workspace(tmp_path / "workspace")

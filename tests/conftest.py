"""What all the tests share: the real models, the command, and the public corpora if present."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import clinic
from clinic.cli import main
from clinic.workspace.store import Workspace
from tests import slow
from tests.builders import CONSULTATION

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out by --quick; see tests/slow.py")
    if config.option.numprocesses:
        # Each test process has one core, and more threads would only wait for each other. They
        # inherit this limit, since torch reads it only once, while this file's imports run.
        os.environ["OMP_NUM_THREADS"] = "1"
    if config.option.quick:
        wanted = config.option.markexpr
        config.option.markexpr = f"({wanted}) and not slow" if wanted else "not slow"
        # The hub's client reads this when it is imported. Child processes inherit it.
        os.environ["HF_HUB_OFFLINE"] = "1"


def pytest_ignore_collect(collection_path, config):
    # False would keep pytest from applying its own rules.
    return True if config.option.quick and slow.is_slow_path(collection_path) else None


def pytest_itemcollected(item):
    if slow.is_slow(item):
        item.add_marker("slow")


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


@pytest.fixture(scope="session", autouse=True)
def _no_downloads_when_quick(pytestconfig, tmp_path_factory):
    """Hide the models that this machine has, and fail a quick test that asks for one."""

    def refuse(repository, *_):
        pytest.fail(f"a quick test needs {repository}; use `speech_models`, or mark it slow")

    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.option.quick:
            patch.setenv("CLINIC_MODELS", str(tmp_path_factory.mktemp("no-models")))
            patch.setenv("PIP_NO_INDEX", "1")  # The voice encoder comes through pip.
            patch.setattr("clinic.system.hub._download", refuse)
        yield


@pytest.fixture
def speech_models(pytestconfig, monkeypatch, tmp_path_factory):
    """Let a test analyse a recording: with the real models, or in a quick run with stand-ins."""
    if pytestconfig.option.quick:
        from tests.stand_ins import replace_speech_models

        replace_speech_models(monkeypatch, tmp_path_factory.mktemp("stand-ins"))


@pytest.fixture(scope="session")
def tagger():
    return clinic.Tagger.load()


@pytest.fixture(scope="session")
def sample():
    """The analysis of the synthetic recording."""
    return clinic.analyze(CONSULTATION)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """One Chromium for all the tests of a process, in which Playwright can start only once."""
    from tests.ui.driver import CHROMIUM, chromium, microphone

    if not CHROMIUM:
        pytest.skip("neither Chromium nor Chrome is on the PATH")
    with chromium(*microphone(tmp_path_factory.mktemp("sound"))) as real:
        yield real


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("CLINIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(
            "the public corpora are absent; set CLINIC_DATA (see docs/developer/development.md)"
        )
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

"""The rules that the tests themselves run under."""

import os
import re
import subprocess
import sys

import pytest

from tests import slow


def run_pytest(folder, source, *options, **variables):
    """Run a file of tests in another process, under our own conftest."""
    (folder / "test_a.py").write_text(source)
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", *options, folder]
    environment = os.environ | variables
    return subprocess.run(
        command, cwd=slow.TESTS.parent, env=environment, capture_output=True, text=True
    )


@pytest.mark.slow
def test_in_ci_a_skipped_test_fails(tmp_path):
    source = "import pytest\ndef test_a(): pytest.skip('no browser')"
    result = run_pytest(tmp_path, source, CLINIC_NO_SKIPS="1")
    assert (result.returncode, "not allowed to skip" in result.stdout) == (1, True)


@pytest.mark.slow
def test_a_quick_run_leaves_out_slow_tests_and_fails_one_that_needs_a_download(tmp_path):
    source = """
from contextlib import suppress
from clinic.system.hub import fetch

def test_slow(sample): pass

def test_that_hides_the_error():
    with suppress(Exception):
        fetch("openai/whisper-tiny.en", ("config.json",))
"""
    result = run_pytest(tmp_path, source, "--quick")
    assert "a quick test needs openai/whisper-tiny.en" in result.stdout
    assert "1 failed, 1 deselected" in result.stdout


def test_whatever_is_listed_as_slow_exists():
    assert [path for path in slow.PATHS if not (slow.TESTS / path).exists()] == []
    sources = "".join(path.read_text("utf-8") for path in slow.TESTS.rglob("*.py"))
    defined = set(re.findall(r"^def (\w+)", sources, re.MULTILINE))
    assert (slow.NAMES | slow.FIXTURES) - defined == set()


def test_every_test_has_a_timeout(pytestconfig):
    assert pytestconfig.pluginmanager.hasplugin("timeout")
    assert float(pytestconfig.getini("timeout")) > 0

import json
import subprocess
import sys

import pytest

from tests.builders import typed, write


def python(*arguments, text=""):
    return subprocess.run([sys.executable, *arguments], input=text, capture_output=True, text=True)


def test_tag_follows_words_rollbacks_and_the_end():
    events = [
        '{"word": "went", "start": 1, "end": 1.2}',
        '{"rollback": 1}',
        "I left",
        '{"finish": true}',
    ]
    result = python("-m", "clinic", "tag", text="\n".join(["I uh", *events, "{oops"]))
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(lines) == 7
    assert {"position": 2, "removed": True} in lines[3]["changes"]
    last = {change["position"]: change for line in lines for change in line["changes"]}
    assert [last[i]["disfluency"] for i in range(4)] == ["f", "e", "rpS-2_rpnRep", "f"]
    assert last[3]["utterance"] == "-w."
    assert (result.returncode, result.stderr[:15]) == (1, "clinic: line 6:")


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import clinic.cli", {"torch", "numpy", "streamlit"}),
        (
            "import clinic; clinic.analyze(sys.argv[1])",
            {"whisper", "streamlit", "clinic.training.corpora"},
        ),
    ],
)
def test_heavy_parts_wait_until_they_are_needed(tmp_path, code, heavy):
    path = write(tmp_path / "visit.txt", typed())
    loaded = python("-c", f"import sys; {code}; print(*sys.modules)", path).stdout.split()
    assert "clinic" in loaded
    assert heavy.isdisjoint(loaded)


def test_a_stored_result_is_read_without_importing_torch(run, tmp_path):
    visit, results = write(tmp_path / "visit.txt", typed()), tmp_path / "results"
    run("analyze", visit, "--out", results)
    code = "import sys, clinic; clinic.load(sys.argv[1]); print(*sys.modules)"
    loaded = python("-c", code, results / "visit.json").stdout.split()
    assert "clinic.results.analysis_json" in loaded
    assert "torch" not in loaded


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--speakers 9", "from 1 to 4"),
        ("--tagger nowhere", "neither a folder"),
        ("--patient Bob", "no speaker is called Bob; there are Doctor, Patient"),
        ("--start 0:10", "has no times"),
        ("--count-marks", "no disfluency marks"),
        ("--screen-model nowhere", "holds no model"),
    ],
)
def test_an_option_that_cannot_work_is_explained(run, tmp_path, options, message):
    path = write(tmp_path / "visit.txt", typed())
    assert (
        message in run("analyze", path, "--out", tmp_path / "out", *options.split(), status=1).err
    )


def test_a_port_that_cannot_exist_is_refused(run, capsys):
    with pytest.raises(SystemExit):
        run("app", "--port", "99999")
    assert "a port is a number from 1 to 65535" in capsys.readouterr().err

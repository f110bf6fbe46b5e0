"""Makes `release_0_2_0/`: what a user of that release had stored. All of it is synthetic.

Run it in a checkout of that release, so that `clinic` and `tests` are the release's own:

    PYTHONPATH=. python /path/to/this/file.py
"""

import gzip
import json
import shutil
from contextlib import redirect_stdout
from pathlib import Path

from clinic.cli import main
from clinic.core.layers import LayerName
from clinic.core.tasks import Mark
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.corrections.editor import Editor
from clinic.files import SAMPLE_COHORT, SAMPLE_RECORDING
from clinic.screening.features import read_features
from clinic.storage import analysis_json
from clinic.workspace.bin import Bin
from clinic.workspace.models import Models
from clinic.workspace.references import References
from clinic.workspace.store import Workspace
from clinic.workspace.worker import work
from clinic.writers.rows import feature_rows, word_rows
from clinic.writers.task_rows import task_rows
from tests.builders import CASES, TURNS, typed, upload, word_table, write

OUT = Path(__file__).with_name("release_0_2_0")
STUDY = Path("/tmp/study")
VISITS = """recording,patient,visit,age,sex,education,examiner
timed,P1,2025-03-04,72,female,11,Examiner A
tests,P2,2025-05-06,81,male,9,Examiner A
"""
FLUENCY = [
    ("Doctor", "Now name as many animals as you can in one minute. Go."),
    ("Patient", "Dog, cat, horse, um, cow, dog, table, sheep, lion, tiger."),
    ("Doctor", "Thank you. Now give me as many words as you can that begin with the letter F."),
    ("Patient", "Fish, fork, uh, four, phone, fish, farm."),
]


def position(analysis, text):
    return [word.text for word in analysis.transcript.words].index(text)


CORRECTIONS = {
    "timed": [
        lambda analysis: Editor(analysis).reject([9]),
        lambda analysis: Editor(analysis).rewrite([13], "badly, uh, badly,"),
        lambda analysis: Editor(analysis).mark_repair([27, 28], replaced=True),
        lambda analysis: Editor(analysis).accept([8]),
        lambda analysis: Editor(analysis).rename("Patient", "Ann"),
        lambda analysis: Editor(analysis).leave_out(range(3), out=True),
        lambda analysis: Editor(analysis).leave_out([2], out=False),
        lambda analysis: Editor(analysis).move([7], "Carer"),
        lambda analysis: Editor(analysis).rename("Carer", "Doctor"),
        lambda analysis: Editor(analysis).name_task(range(30, 60), "Cookie"),
    ],
    "marked": [
        lambda analysis: Editor(analysis).count_from(LayerName.TRANSCRIBER),
        lambda analysis: Editor(analysis).mark_edit_term([12]),
        lambda analysis: Editor(analysis).set_role("INV", Role.PATIENT),
    ],
    "tests": [
        lambda analysis: Editor(analysis).mark_answer(position(analysis, "table,"), Mark.NO_ANSWER),
        lambda analysis: Editor(analysis).mark_answer(position(analysis, "phone,"), Mark.CORRECT),
        lambda analysis: Editor(analysis).confirm_tasks(),
        lambda analysis: Editor(analysis).comment("Tired today.\nReview in six months."),
    ],
    "unnamed": [
        lambda analysis: Editor(analysis).set_role(analysis.speakers[1].name, Role.PATIENT),
        lambda analysis: Editor(analysis).confirm_count(),
    ],
}


def clinic(*arguments):
    assert main(list(map(str, arguments))) == 0


def rows(analysis):
    tags = [[r["word"], r["disfluency_tag"], r["utterance_tag"]] for r in word_rows(analysis)]
    return {
        "features": feature_rows(analysis),
        "tasks": task_rows(analysis),
        "tags": " ".join(map("/".join, tags)),
        "comment": analysis.version.comment,
    }


def make():
    for folder in (OUT, STUDY):
        shutil.rmtree(folder, ignore_errors=True)
    inputs = {
        "timed": word_table(STUDY / "timed.csv", TURNS * 4),
        "marked": shutil.copy(CASES / "visit_marked.cha", STUDY / "marked.cha"),
        "tests": word_table(STUDY / "tests.csv", [*TURNS, *FLUENCY]),
        "unnamed": write(STUDY / "unnamed.txt", "A: I had a fall.\nB: I had a fall too.\n" * 9),
    }
    own = write(STUDY / "own.txt", typed(TURNS * 5))
    visits = write(STUDY / "visits.csv", VISITS)
    features, labels = SAMPLE_COHORT / "features.csv", SAMPLE_COHORT / "labels.csv"
    results, workspace = OUT / "results", Workspace(OUT / "workspace")
    model = workspace.folder / "models" / "0123456789abcdef"
    clinic("screen", "reference", features, "--name", "Ours", "--out", OUT / "reference")
    clinic("screen", "train", features, "--labels", labels, "--positive", "case", "--out", model)
    with (OUT / "predicted.csv").open("w") as file, redirect_stdout(file):
        clinic("screen", "predict", model, features)
    clinic("analyze", *inputs.values(), "--visits", visits, "--out", results)
    clinic(
        *("analyze", own, "--patient", "Patient", "--out", results),
        *("--reference", OUT / "reference", "--screen-model", model),
    )
    clinic("analyze", SAMPLE_RECORDING, "--out", OUT / "recognised")

    Models(workspace).activate(model.name)
    References(workspace).make(read_features(features), "Ours", "Simulated controls")
    keys, expected = {}, {}
    for number, (name, path) in enumerate(inputs.items()):
        visit = Visit(f"P{number + 1}", "2025-03-04", 72, "female", 11)
        keys[name] = upload(workspace, path, visit=visit).id
    work(workspace)
    clinic("import", results, "--workspace", workspace.folder)
    for name, key in keys.items():
        workspace.update(key, label="case", covariates='{"mmse": "24"}')
        expected[name] = [rows(workspace.history.latest(key))]
        for correct in CORRECTIONS[name]:
            changed = correct(workspace.history.latest(key))
            workspace.history.save_edit(key, workspace.recording(key).revision, changed)
            expected[name].append(rows(changed))
        (OUT / f"{name}.corrected.json").write_bytes(analysis_json.dumps(changed))
    binned = upload(workspace, write(STUDY / "binned.txt", "Doctor: Hello.\nPatient: Um, hello.\n"))
    work(workspace)
    Bin(workspace).put(binned.id)
    (OUT / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))

    # Megabytes of plotting code, and pages that no test reads.
    for path in (*OUT.rglob("*.html"), *OUT.rglob("*.js")):
        path.write_text("shortened\n")
    for path in OUT.rglob("*.lock"):
        path.unlink()
    shutil.copytree(STUDY, OUT / "study")


if __name__ == "__main__":
    make()

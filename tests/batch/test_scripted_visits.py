"""Two patients who give much the same answers to one test are two visits."""

import pytest

from tests.builders import read_csv, write

ANIMALS = (
    "Examiner: Now tell me as many animals as you can think of in one minute. Ready? Go.\n"
    "Patient: {}\nExaminer: Okay, stop there. Thank you.\n"
)
TWELVE = "dog, cat, horse, cow, pig, sheep, lion, tiger, elephant, giraffe, zebra, monkey"
HEADER = "recording,patient,visit\n"


def patients(out):
    rows = read_csv(out / "features.csv")
    return [row["patient"] for row in rows if row["role"] == "patient"]


@pytest.mark.parametrize(
    ("first", "second", "codes"),
    [
        ("cat, dog, mouse", "cat, dog, horse", ["P01", ""]),
        ("cat, dog, mouse", "cat, dog, mouse, rat", ["P01", ""]),
        (TWELVE, TWELVE.replace("sheep", "goat").replace("zebra", "bear"), ["P01", ""]),
        (TWELVE.replace("elephant", "elefant"), TWELVE, ["P01"]),
        ("cat dog mouse", "Cat, dog, mouse.", ["P01"]),
    ],
)
def test_only_a_slight_correction_replaces_a_test(tmp_path, run, first, second, codes):
    sheet = write(tmp_path / "visits.csv", f"{HEADER}fluency,P01,2025-01-20\n")
    out, added = tmp_path / "out", 0
    for answers in (first, second):
        path = write(tmp_path / "in" / "fluency.txt", ANIMALS.format(answers))
        run("analyze", path, "--out", out, "--visits", sheet)
        added += int(run("import", out, "--workspace", tmp_path / "workspace").out.split()[0])
    assert (patients(out), added) == (codes, len(codes))


def test_a_copy_that_the_sheet_gives_to_another_patient_is_a_failure(tmp_path, run):
    sheet = write(tmp_path / "visits.csv", f"{HEADER}a,P01,2025-01-20\nb.txt,P02,2025-01-21\n")
    for name in ("a.txt", "b.txt"):
        write(tmp_path / "in" / name, ANIMALS.format("cat, dog"))
    command = "analyze", tmp_path / "in", "--out", tmp_path / "out", "--visits", sheet
    assert "differ in patient or date" in run(*command, status=1).err
    write(tmp_path / "in" / "b.txt", "P02\n\n" + ANIMALS.format("cat, dog"))
    run(*command)
    assert patients(tmp_path / "out") == ["P01", "P02"]

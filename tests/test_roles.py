import pytest

import clinic
from tests.builders import TURNS, typed, write


def analysed(tmp_path, doctor, patient, **options):
    names = {"Doctor": doctor, "Patient": patient}
    path = write(tmp_path / "visit.txt", typed([(names[who], text) for who, text in TURNS]))
    return clinic.analyze(path, **options)


@pytest.mark.parametrize(
    ("doctor", "patient", "guessed"),
    [("D", "P", False), ("Dr Jones", "Ann", False), ("Zoe", "Ann", True), ("Ann", "Zoe", True)],
)
def test_roles_come_from_names_or_else_from_who_asks(tmp_path, doctor, patient, guessed):
    analysis = analysed(tmp_path, doctor, patient)
    assert analysis.roles == {doctor: "clinician", patient: "patient"}
    assert analysis.roles_guessed == guessed


def test_the_users_choice_wins(tmp_path):
    analysis = analysed(tmp_path, "D", "P", roles={"d": "patient"})
    assert analysis.roles == {"D": "patient", "P": "clinician"}

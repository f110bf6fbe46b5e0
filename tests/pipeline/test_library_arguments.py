"""`clinic.analyze` takes its arguments as people write them, or says what is wrong."""

import pytest

import clinic
from tests.builders import CASES

PLAIN = CASES / "transcripts" / "plain.txt"


@pytest.mark.parametrize("name", ["date", "visit"])
def test_the_date_may_have_either_name(name):
    assert clinic.analyze(PLAIN, visit={name: "2025-02-28"}).visit.date == "2025-02-28"


@pytest.mark.parametrize("tasks", [[("animals",)], ["animals"], ("animals", 60, 125)])
def test_a_task_needs_its_name_start_and_end(tasks):
    with pytest.raises(clinic.ClinicError, match="name, start and end"):
        clinic.analyze(PLAIN, tasks=tasks)

"""Which files are one visit, in the batch and in an upload alike."""

import io

import pytest

from clinic.batch.inputs import find_visits
from clinic.training.corpora.source import corpus_files
from clinic.workspace.intake import grouped_uploads
from tests.builders import TURNS, speakers_tables, timed_turns, typed, write, write_csv


@pytest.fixture(params=["batch", "upload"])
def visits_in(request, workspace):
    """Returns each visit's name and number of files."""

    def group(folder):
        if request.param == "batch":
            return [(files.name, len(files.paths)) for files in find_visits([folder])]
        files = [(path.name, io.BytesIO(path.read_bytes())) for path in sorted(folder.iterdir())]
        return [(name, len(indexes)) for name, indexes in grouped_uploads(workspace, files)]

    return group


def test_whole_conversations_named_after_roles_are_two_visits(tmp_path, visits_in):
    write(tmp_path / "in" / "smith_patient.txt", typed())
    write(tmp_path / "in" / "smith_wife.txt", "Doctor: How is he?\nWife: He forgets things.\n")
    write(tmp_path / "in" / "smith_wife.wav", "sound")
    assert visits_in(tmp_path / "in") == [("smith_patient", 1), ("smith_wife", 2)]


def test_interviews_without_names_that_run_at_once_are_two_visits(tmp_path, visits_in):
    for who, turns in (("patient", TURNS), ("wife", TURNS[::-1])):
        rows = [("start", "end", "text"), *(row[1:] for row in timed_turns(turns))]
        write_csv(tmp_path / "in" / f"smith_{who}.csv", rows)
    assert visits_in(tmp_path / "in") == [("smith_patient", 1), ("smith_wife", 1)]


@pytest.mark.parametrize("other", ["Doctor", "Wife"])
def test_a_file_for_each_speaker_is_one_visit(tmp_path, visits_in, other):
    turns = [(other if speaker == "Doctor" else speaker, text) for speaker, text in TURNS]
    speakers_tables(tmp_path / "in", "smith", turns)
    assert visits_in(tmp_path / "in") == [("smith", 2)]


def test_each_consultation_of_primock57_is_one_visit(tmp_path, visits_in, data):
    for name, content in corpus_files(data / "primock57.tar.xz", "day1*.TextGrid").items():
        write(tmp_path / "in" / name, content.decode())
    assert {count for _, count in visits_in(tmp_path / "in")} == {2}

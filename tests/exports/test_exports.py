import io
from dataclasses import replace

import openpyxl
import parselmouth
import pylangacq
import pytest
from parselmouth.praat import call

import clinic
from clinic.core.errors import InputError
from clinic.core.visit import Visit
from clinic.exports.formats import EXPORTS
from clinic.languages import ENGLISH
from clinic.pipeline.assessment import with_visit
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from tests.builders import CASES, TURNS, read_csv, spoken, typed, word_table, write


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    return clinic.analyze(word_table(tmp_path_factory.mktemp("timed") / "visit.csv"))


def exported(analysis, name, folder):
    path = folder / f"visit{EXPORTS[name].ending}"
    path.write_bytes(EXPORTS[name].write(analysis))
    return path


def plain(analysis):
    return [
        (w.speaker, ENGLISH.normalise(w.text), w.start, w.end) for w in analysis.transcript.words
    ]


def assert_same_speakers(back, original, name):
    if name != "chat":
        assert back.speakers == original.speakers
        return
    # CHAT has no place for a comma at a line's end, and the tagger's surprisal depends on commas.
    for one, other in zip(back.speakers, original.speakers, strict=True):
        surprisal = pytest.approx(other.measures["surprisal_mean_bits"], abs=0.1)
        assert one == replace(other, measures=other.measures | {"surprisal_mean_bits": surprisal})


@pytest.mark.parametrize("name", ["words", "xlsx", "chat", "textgrid", "elan"])
def test_an_export_with_word_times_comes_back_the_same(timed, tmp_path, name):
    back = clinic.analyze(exported(timed, name, tmp_path))
    assert plain(back) == plain(timed)
    assert_same_speakers(back, timed, name)


@pytest.mark.parametrize("name", ["vtt", "chat", "textgrid", "elan"])
def test_an_export_of_timed_turns_comes_back_the_same(timed, tmp_path, name):
    turns = clinic.analyze(exported(timed, "vtt", tmp_path))
    assert spoken(turns) == spoken(timed)
    back = clinic.analyze(exported(turns, name, tmp_path))
    assert plain(back) == plain(turns)
    assert_same_speakers(back, turns, name)


def test_our_chat_has_retraces_and_pylangacq_reads_it(timed, tmp_path):
    path = exported(timed, "chat", tmp_path)
    assert "&-um I [/] , I don't" in path.read_text()
    assert "<on Monday> [//] , &-uh , on Tuesday" in path.read_text()
    first = pylangacq.read_chat(str(path)).utterances()[0]
    assert (first.participant, first.time_marks) == ("Doctor", (0, 2000))
    marks = clinic.analyze(path, count_marks=True)
    assert marks.transcript.repairs == timed.transcript.repairs


def test_praat_reads_our_textgrid(timed, tmp_path):
    grid = parselmouth.read(str(exported(timed, "textgrid", tmp_path)))
    names = [call(grid, "Get tier name", n) for n in range(5, 9)]
    assert names == [f"Patient - {k}" for k in ("utterances", "words", "repairs", "edit terms")]
    at = call(grid, "Get interval at time", 7, 3.3)
    assert call(grid, "Get label of interval", 7, at) == "repeat"


@pytest.mark.parametrize(
    "name", sorted(EXPORTS.keys() - {"scores", "answers", "letter", "summary"})
)
def test_the_visit_and_its_tasks_reach_every_export(timed, tmp_path, name):
    visit = Visit("code-4711", "2025-02-28", 72, "female", 11, "Dr Quill")
    analysis = Editor(with_visit(timed, "visit", visit)).name_task(range(24, 41), "my story")
    path = exported(analysis, name, tmp_path)
    if name == "xlsx":
        text = str([row for sheet in openpyxl.load_workbook(path) for row in sheet.values])
    else:
        text = path.read_text("utf-8")
    details = [] if name in ("words", "turns") else ["72", "female", "11", "Dr Quill"]
    assert all(each in text for each in ["code-4711", "2025-02-28", "my story", *details])
    if name in ("words", "xlsx", "chat", "textgrid", "elan", "vtt"):
        back = clinic.analyze(path)
        assert [each[:2] for each in plain(back)] == [each[:2] for each in plain(timed)]


def test_chat_has_the_visit_in_its_headers_and_a_task_as_a_gem(timed, tmp_path):
    visit = Visit("P1", "2025-02-28", 72, "female", 11)
    analysis = Editor(with_visit(timed, "visit", visit)).name_task(range(24, 28), "picture")
    path = exported(analysis, "chat", tmp_path)
    lines = path.read_text().splitlines()
    assert "@ID:\teng|clinic|Patient|72;|female|||Participant|11||" in lines
    assert "@Date:\t28-FEB-2025" in lines
    gem = lines[lines.index("@Bg:\tpicture") + 1 : lines.index("@Eg:\tpicture")]
    assert [line[:13] for line in gem if line[0] == "*"] == ["*Doctor:\tWher"]
    assert pylangacq.read_chat(str(path)).utterances()


def test_a_format_that_needs_times_says_so(tmp_path):
    with pytest.raises(InputError, match="needs times"):
        EXPORTS["textgrid"].write(clinic.analyze(write(tmp_path / "a.txt", typed())))


def test_the_json_holds_everything(timed):
    analysis = Editor(Editor(timed).leave_out([1], out=True)).accept([2])
    data = analysis_json.dumps(analysis)
    assert analysis_json.loads(data) == analysis
    with pytest.raises(InputError, match="newer version"):
        analysis_json.loads(data.replace(b'"format_version":', b'"format_version":9'))


@pytest.mark.parametrize("start", "=+-@")
def test_what_looks_like_a_formula_stays_text(tmp_path, start):
    name, word = f"{start}SUM(1)", f"{start}cmd"
    analysis = clinic.analyze(word_table(tmp_path / "a.csv", [*TURNS, (name, f"{word} yes")]))
    words = exported(analysis, "words", tmp_path)
    assert (read_csv(words)[-2]["speaker"], read_csv(words)[-2]["word"]) == (f"'{name}", f"'{word}")
    assert read_csv(exported(analysis, "features", tmp_path))[-1]["speaker"] == f"'{name}"
    assert spoken(clinic.analyze(words)) == spoken(analysis)
    book = openpyxl.load_workbook(io.BytesIO(EXPORTS["xlsx"].write(analysis)))
    cells = [c for sheet in book for row in sheet for c in row if c.value in (name, word)]
    assert [cell.data_type for cell in cells] == ["s"] * 7


def test_the_command_exports_a_folder_and_spares_edited_files(tmp_path, run):
    run("analyze", word_table(tmp_path / "visit.csv"), "--out", tmp_path / "out")
    command = ("export", tmp_path / "out", "--format", "chat", "ELAN", "--out", tmp_path / "to")
    run(*command)
    assert {path.name for path in (tmp_path / "to").glob("v*")} == {"visit.cha", "visit.eaf"}
    write(tmp_path / "to" / "visit.cha", "edited in CLAN")
    assert "would be overwritten" in run(*command, status=1).err
    assert (tmp_path / "to" / "visit.cha").read_text() == "edited in CLAN"


def test_a_chat_file_with_xxx_can_be_corrected_and_gives_every_export(tmp_path):
    text = (CASES / "visits" / "gems.cha").read_text().replace("@End", "*SON:\txxx .\n@End")
    analysis = clinic.analyze(write(tmp_path / "a.cha", text))
    at = [word.text for word in analysis.transcript.words].index("xxx")
    heard = Editor(analysis).rewrite(range(at - 1, at + 2), "the water is")
    assert "the water is running" in EXPORTS["chat"].write(heard).decode()
    analysis = Editor(analysis).mark_repair(range(at - 1, at + 2), replaced=False)
    assert analysis_json.loads(analysis_json.dumps(analysis)) == analysis
    assert all(export.write(analysis) for export in EXPORTS.values() if not export.needs_times)
    assert "<the xxx is> [/-] running" in EXPORTS["chat"].write(analysis).decode()

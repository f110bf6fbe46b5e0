"""Tables in CSV, Excel and Word files: their columns, recordings and times."""

from datetime import datetime, time, timedelta

import pytest

from clinic.core.errors import InputError, NotATranscriptError
from clinic.core.transcript import Role
from clinic.formats.dispatch import read_drafts, read_turns
from clinic.formats.document import Document
from clinic.formats.labels.passages import NOBODYS
from tests.builders import TURNS, timed_turns, timed_words, write, write_csv
from tests.formats.conversations import draft_of, omitted, read_as, turns_of, write_xlsx


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (None, lambda s, t: (s, t)),
        (None, lambda s, t: ("0:03", f"{s}: {t}")),
        (None, lambda s, t: ("0:03", t, f"{s}:")),
        (("Sprecher", "Beitrag"), lambda s, t: (s, t)),
        (("speaker", "words", "said aloud"), lambda s, t: (s, len(t.split()), t)),
        (("speaker", "clean text", "verbatim"), lambda s, t: (s, "I fell.", t)),
        (("text", "comment", "by"), lambda s, t: (t, "I think she is unsure", s)),
        (("speaker_id", "speaker_name", "text"), lambda s, t: (len(s), s, t)),
        (("time", "text"), lambda s, t: ("0:03", f"{s}: {t}")),
        (("speaker", "text"), lambda s, t: (s, f"{s}: {t}")),
    ],
)
def test_columns_are_known_by_their_contents(tmp_path, header, row):
    rows = [header] * bool(header) + [row(*turn) for turn in TURNS]
    assert turns_of(draft_of(write_csv(tmp_path / "a.csv", rows))) == TURNS


@pytest.mark.parametrize("footer", ["```", "Exported on 3 May"])
def test_a_footer_does_not_change_what_its_column_is(tmp_path, footer):
    rows = [("participant", "role", "text"), *(("007", *turn) for turn in TURNS[:2]), (footer,)]
    assert turns_of(draft_of(write_csv(tmp_path / "a.csv", rows))) == TURNS[:2]


def test_a_row_of_totals_is_no_speaker(tmp_path):
    rows = [("speaker", "text"), *TURNS, ("Total", "62 words")]
    draft = draft_of(write_csv(tmp_path / "a.csv", rows))
    assert turns_of(draft) == TURNS
    assert omitted(draft) == {"rows of headings and remarks": [f"row {len(rows)}"]}


@pytest.mark.parametrize(
    "text",
    [
        "recording,participant,label\nv1,P01,control\nv2,P02,dementia\n",
        "recording,speaker,label,notes\nv1,P,control,Are you sure?\n",
        "recording,task,speaker,start,end,words\nv1,picture,P,1,20,53\n",
        "Patient,John Brown\nInterviewer,Ann Lee\n",
    ],
)
def test_other_tables_are_no_transcripts(tmp_path, text):
    with pytest.raises(NotATranscriptError):
        read_as(tmp_path, "a.csv", text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speaker,text,transcript\nP,I fell,I um fell\n", "columns 2 and 3 may each be the speech"),
        ("speaker,text\nD,Hello\nI think that it was fine,P\n", "row 3: it has speech where"),
        ("speaker,text\nD,Hello. P: Hi.\nP,Yes\n", "row 2: .* another speaker's name"),
        ("x,speaker,text\na,D,Hi\na,P,Hi\nb,D,Hi\nb,P,Hi\n", "column 1 groups the rows"),
        ("recording,speaker,text\n,D,Hi\nv1,D,Hi\nv2,D,Hi\n", "row 2: it names no recording"),
        ("speaker,start_s,end_s,word\nP,0,300,a\nP,300,600,b\nP,600,900,c\n", "0.2 words a minute"),
        ("speaker,start_ms,end_ms,word\nP,0,0.3,a\nP,0.3,0.6,b\n", "row 2 on, .* nobody speaks"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_as(tmp_path, "a.csv", text)


@pytest.mark.parametrize(
    ("headings", "keys", "names"),
    [
        (["File name"], [["a.wav"], ["b.wav"]], ["a.wav", "b.wav"]),
        (["participant"], [["007"], ["008"]], ["007", "008"]),
        (["visit", "patient_id"], [["1", "A"], ["2", "A"], ["1", "B"]], ["1_A", "2_A", "1_B"]),
        (["task"], [["picture"], ["recall"]], [""]),
    ],
)
def test_recordings_are_told_apart(tmp_path, headings, keys, names):
    rows = [[*headings, "role", "text"], *([*key, *turn] for key in keys for turn in TURNS)]
    drafts = read_drafts(write_csv(tmp_path / "a.csv", rows))
    assert list(drafts) == names
    assert all(turns_of(d) == TURNS * (len(keys) // len(names)) for d in drafts.values())


def test_pooled_recordings_are_refused_by_their_times(tmp_path):
    rows = [("speaker", "start", "end", "text"), *timed_turns() * 2]
    with pytest.raises(InputError, match="row 6: its times were used before"):
        read_drafts(write_csv(tmp_path / "a.csv", rows))


def test_a_row_without_a_speaker_goes_on_only_where_names_mark_changes(tmp_path):
    merged = read_as(tmp_path, "a.csv", "speaker,text\nD,Hi\n,there\nP,Yes\n,no\nD,Oh\n")
    assert turns_of(merged) == [("D", "Hi there"), ("P", "Yes no"), ("D", "Oh")]
    gap = read_as(tmp_path, "a.csv", "speaker,text\nD,Hi\n,Um\nD,So\nP,Yes\n")
    assert (turns_of(gap), omitted(gap)) == ([("D", "Hi So"), ("P", "Yes")], {NOBODYS: ["row 3"]})


@pytest.mark.parametrize("separator", ",\t")
def test_quotation_marks_in_speech_swallow_no_rows(tmp_path, separator):
    text = 'speaker|text\nP|"Go home\nD|He said that?"\nP|"Yes" he did\nD|"One\ntwo"\n'
    assert turns_of(read_as(tmp_path, "a.csv", text.replace("|", separator))) == [
        ("P", '"Go home'),
        ("D", 'He said that?"'),
        ("P", '"Yes" he did'),
        ("D", "One two"),
    ]


@pytest.mark.parametrize(
    "written",
    [
        lambda t: f"{t * 1000:,.0f}",
        lambda t: f"{t * 1000:,.0f}".replace(",", "."),
        lambda t: f"{t * 1000:,.0f}".replace(",", " "),
        lambda t: f"{t:.3f}".replace(".", ","),
        lambda t: t / 86_400,
        lambda t: timedelta(seconds=t),
        lambda t: (datetime.min + timedelta(seconds=t)).time(),
    ],
)
def test_times_in_any_unit(tmp_path, written):
    rows = [(s, written(a), written(b), word) for s, a, b, word in timed_words()]
    path = write_xlsx(tmp_path / "a.xlsx", visit=[("speaker", "start", "end", "word"), *rows])
    found = [(w.speaker, w.start, w.end, w.text) for w in draft_of(path).words]
    assert found == timed_words()


@pytest.mark.parametrize("examiner", [[], [("D", 0, 2, "Name some animals")]])
def test_a_word_a_minute_is_read_in_seconds(tmp_path, examiner):
    rows = [*examiner, *(("P", 2 + 60 * n, 62 + 60 * n, "a cat") for n in range(3))]
    path = write_csv(tmp_path / "a.csv", [("speaker", "start", "end", "text"), *rows])
    assert draft_of(path).words[-1].passage.end == 182


def test_excels_hours_are_minutes_past_24_too(tmp_path):
    rows = [("P", time(23, 58), timedelta(hours=24, minutes=1), "I keep losing my things.")]
    path = write_xlsx(tmp_path / "a.xlsx", visit=[("speaker", "start", "end", "text"), *rows])
    span = draft_of(path).words[0].passage
    assert (span.start, span.end) == (23 * 60 + 58, 24 * 60 + 1)


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_times_are_known_without_a_header(tmp_path, name):
    words = draft_of(write_csv(tmp_path / name, timed_turns(), delimiter="\t")).words
    assert words[-1].passage.end == timed_turns()[-1][2]


def test_a_speaker_has_their_commonest_spelling(tmp_path):
    rows = [("speaker", "text"), ("ZOË.", "Um"), ("Zoe\u0308", "cafe\u0301"), ("Zoe\u0308", "yes")]
    path = write_xlsx(tmp_path / "a.xlsx", visit=rows)
    assert turns_of(draft_of(path)) == [("Zoë", "Um café yes")]


def test_speaker_turns_may_be_in_milliseconds(tmp_path):
    path = write(tmp_path / "a.csv", "speaker,begin,end\nA,0,4000\nB,4500,9000\nA,9500,12000\n")
    assert [turn.end for turn in read_turns(path)] == [4, 9, 12]


def test_what_a_workbook_has_besides_speech_is_accounted_for(tmp_path):
    rows = [["Visit 1"], ["speaker", "text", "notes"], *([*turn, "tired"] for turn in TURNS)]
    path = write_xlsx(tmp_path / "a.xlsx", about=[["A study"]], empty=[], visit=[*rows, ["End"]])
    assert omitted(draft_of(path)) == {
        "sheets without a table of speech": ["sheet 1"],
        "rows above the header": ["sheet 3 row 1"],
        "columns that are neither speaker, time nor speech": ["sheet 3 column 3"],
        "rows without speech": ["sheet 3 row 7"],
    }


def test_a_word_table_states_roles_tasks_and_what_is_left_out(tmp_path):
    text = "speaker,word,role,task,left_out\nA,Go,clinician,,1\nB,cat,patient,animals,0\n"
    document = Document.of([read_as(tmp_path, "a.csv", text)])
    assert document.roles == {"A": Role.CLINICIAN, "B": Role.PATIENT}
    assert (document.left_out, document.task_names) == ({0}, {1: "animals"})

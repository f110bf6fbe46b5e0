"""Files that a release misread or refused, each with its right value."""

import pytest

from clinic.core.errors import InputError
from clinic.formats.dispatch import read_drafts
from clinic.formats.document import Document
from clinic.formats.typed.turns import COVER, FOOTER
from tests.builders import CASES
from tests.formats.conversations import draft_of, omitted, turns_of, word_counts

FOLDER = CASES / "transcripts"
SHORT, THRICE = {"Doctor": 3, "Patient": 4}, {"Doctor": 9, "Patient": 12}
LONG = {"Doctor": 62, "Patient": 110}
PLAIN = {"Doctor": 46, "Patient": 97}
WORDS = {
    "subject.txt": {"Interviewer": 9, "Subject": 12},
    "comma_name.vtt": {"Anna Smith, MD": 9, "John Brown": 12},
    "teams_de_vries.txt": {"Anna Smith": 9, "Jan de Vries": 12},
    "zoom_comma.vtt": {"Ann Lee, MD": 8, "Tom Hill": 3},
    "teams_comma.docx": {"LEE, Ann (CITY HOSPITALS NHS TRUST)": 8, "Tom Hill": 5},
    "wife_once.txt": SHORT | {"Patient's wife": 3},
    "wife_often.txt": THRICE | {"Patient's wife": 9},
    "initials.txt": {"P. Smith": 9, "D. Brown": 12},
    "numbered.txt": THRICE,
    "stamp_after_colon.txt": SHORT,
    "stamp_f4.txt": SHORT,
    "stamp_range.txt": {"Doctor": 4, "Patient": 4},
    "range_above.txt": {"Eva Marsh": 5, "Tom Reed": 4},
    "plus.txt": {"D": 4, "P": 5},
    "paren_notes.txt": {"D": 1, "P": 1},
    "header.txt": SHORT,
    "otter.txt": {"Speaker 1": 4, "Speaker 2": 3, "Unknown Speaker": 1},
    "teams_new.docx": {"Ann Lee": 6, "Tom Hill": 5},
    "refused_ownline.txt": LONG,
    "refused_teams_old2.txt": {"Anna Smith": 62, "John Brown": 110},
    "refused_word_transcribe.txt": {"Speaker 1": 62, "Speaker 2": 110},
    "teams_old.docx": {"Ann Lee": 4, "Tom Hill": 3},
    "spoken_times.txt": {"Eva Marsh": 5, "Tom Reed": 4},
    "chevrons.vtt": {"Speaker 1": 5, "Speaker 2": 4},
    "highlight.vtt": {"Unnamed": 3},
    "tracked.docx": SHORT,
    "table_notes.docx": LONG,
    "table_nvivo.docx": LONG,
    "table_seconds.docx": LONG,
    "name_column.csv": SHORT,
    "participant_role.csv": SHORT,
    "turn_column.csv": SHORT,
    "quote.tsv": {"Patient": 4, "Doctor": 4},
    "typed_mss.xlsx": LONG,
    "day_fractions.xlsx": LONG,
    "ms_grouped.csv": LONG,
    "whisper_hyph.json": {"Unnamed": 9},
    "openai_api.json": {"Unnamed": 3},
    "plain.txt": PLAIN,
    "inline_two.txt": PLAIN,
    "col_per_speaker.csv": PLAIN,
    "backchannel_full.txt": {"Doctor": 52, "Patient": 97},
    "interjected.txt": {"I": 52, "P": 97},
    "screenplay.txt": {"DOCTOR": 46, "PATIENT": 97},
    "assemblyai.json": {"Speaker A": 46, "Speaker B": 97},
    "elevenlabs_export.json": {"Speaker 0": 46, "Speaker 1": 97},
    "slow_turns.csv": {"Doctor": 7, "Patient": 7},
    "two_turns_german.txt": {"Doctor": 2, "Patient": 14},
}
REFUSED = {
    "first_two_labelled.txt": "line 7: it has no speaker",
    "only_q.txt": "line 3: it has no speaker",
    "only_q_labelled.docx": "paragraph 2: it has no speaker",
    "jefferson.txt": "line 3: it is in Jefferson's notation",
    "salt_colon.txt": "line 2: it is in SALT's notation",
}
RECORDINGS = {
    "recording_first_row.csv": {"v1": {"D": 3, "P": 2}, "v2": {"D": 3, "P": 3}},
    "recording_id.csv": {"v1": LONG, "v2": LONG},
    "recording_names.csv": {"Zoë": {"P": 2}, "Zoé": {"P": 3}, "李明": {"P": 1}, "王芳": {"P": 4}},
    "two_sheets.xlsx": {"visit1": {"Doctor": 15, "Patient": 45}, "visit2": LONG},
}


@pytest.mark.parametrize("name", WORDS)
def test_who_speaks_how_many_words(name):
    draft = draft_of(FOLDER / name)
    assert word_counts(draft) == WORDS[name]
    assert draft.layout
    assert not draft.has_marks


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_line_and_the_cause(name):
    with pytest.raises(InputError, match=REFUSED[name]):
        read_drafts(FOLDER / name)


@pytest.mark.parametrize("name", ["assemblyai.json", "elevenlabs_export.json"])
def test_a_cloud_recognisers_times_are_seconds(name):
    first = draft_of(FOLDER / name).words[0]
    assert (first.start, first.end) == (0.5, 0.8)


def test_a_very_slow_speakers_times_are_seconds():
    assert draft_of(FOLDER / "slow_turns.csv").words[-1].passage.end == 180


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_recording_is_read_on_its_own(name):
    drafts = read_drafts(FOLDER / name)
    assert {part: word_counts(draft) for part, draft in drafts.items()} == RECORDINGS[name]


@pytest.mark.parametrize(
    "name", ["typed_mss.xlsx", "day_fractions.xlsx", "ms_grouped.csv", "table_nvivo.docx"]
)
def test_the_conversation_lasts_78_seconds(name):
    words = Document.of([draft_of(FOLDER / name)]).transcript.words
    assert (words[0].around.start, words[-1].around.end) == pytest.approx((1, 78), abs=0.5)


def test_the_account_has_the_cover_and_the_footer_but_no_labels_or_times():
    assert omitted(draft_of(FOLDER / "header.txt")) == {
        COVER: ["line 1", "line 2", "line 3"],
        FOOTER: ["line 7"],
    }
    for name in ("numbered.txt", "stamp_f4.txt", "teams_old.docx", "turn_column.csv"):
        assert omitted(draft_of(FOLDER / name)) == {}


def test_whispers_pieces_join_and_openais_words_have_times():
    draft = draft_of(FOLDER / "whisper_hyph.json")
    said = "Uh-huh, my mother-in-law has a check-up at 2.30, mm-hmm."
    assert turns_of(draft) == [("Unnamed", said)]
    assert (draft.words[2].start, draft.words[2].end) == (0.7, 1.4)
    found = [(w.text, w.start, w.end) for w in draft_of(FOLDER / "openai_api.json").words]
    assert found == [("I", 0, 0.3), ("keep", 0.3, 0.8), ("forgetting.", 1.4, 2)]

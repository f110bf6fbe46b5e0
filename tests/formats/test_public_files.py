"""Other projects' sample files, and two public corpora."""

import tarfile
from collections import Counter

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.formats.document import Document
from clinic.languages import ENGLISH
from clinic.workspace.worker import work
from tests.builders import assert_same_rows, read_csv, upload
from tests.formats.conversations import draft_of

REFUSED = {
    "speach_blank.eaf": "no spoken words",
    "speach_test.eaf.tsv": "no header row",
    "webvttpy_missing_timeframe.srt": "caption 2 has no start and end time",
    "praatio_all_tiers_have_the_same_name.TextGrid": "the same name",
    "whisperxfastapi_transcript-wrong.json": 'no "segments"',
}
# By speaker, counted from each file's own text.
WORDS = {
    "batchalign_test.cha": {"PAR0": 81},
    "chatter_empty-and-minimal.cha": {"CHI": 1},
    "chatter_errors-and-replacements.cha": {"CHI": 26, "MOT": 1},  # And one that [e] excludes.
    "chatter_groups-regular.cha": {"CHI": 12, "MOT": 8},
    "chatter_media-bullets.cha": {"CHI": 2, "MOT": 3},
    "chatter_multiline-continuation.cha": {"CHI": 20, "MOT": 6},
    "chatter_overlap-markers.cha": {"MOT": 26, "CHI": 7},
    "chatter_pauses-and-events.cha": {"CHI": 15, "MOT": 7},
    "chatter_pauses-timed.cha": {"CHI": 9, "MOT": 5},
    "chatter_postcodes-and-gems.cha": {"CHI": 13, "MOT": 9},
    "chatter_retrace.cha": {"CHI": 27, "MOT": 21},
    "chatter_terminators-continuation.cha": {"CHI": 10, "MOT": 9, "EXP": 2},
    "chatter_words-markers.cha": {"CHI": 7, "MOT": 2},
    "chatter_words-special-forms.cha": {"CHI": 14, "MOT": 7},
    "sktalk_file01.cha": {"MS. A": 19, "BertramKIBBEL": 18},
    "speach_test.eaf": {"P001": 28},
    "webvttpy_missing_caption_text.srt": {"Unnamed": 12},
    "webvttpy_sample.srt": {"Unnamed": 15},
    "batchalign_word.TextGrid": {"PAR0": 53, "PAR1": 27},
    "batchalign_utterance.TextGrid": {"PAR0": 53, "PAR1": 27},
    "polyglotdb_mfa_test_phones_speaker1_speaker2_yes.TextGrid": {"Speaker1": 3, "Speaker2": 3},
    "praatio_bobby_words_with_newlines.TextGrid": {"Unnamed": 4},
    "praatio_bobby_words_with_newlines_longfile_elan.TextGrid": {"Unnamed": 4},
    "praatio_mary.TextGrid": {"Unnamed": 4},
    "praatio_mary_longfile.TextGrid": {"Unnamed": 4},
    "praatio_mary_with_negative_zero.TextGrid": {"Unnamed": 4},
    "primock57_day1_consultation01_doctor.TextGrid": {"Doctor": 927},
    "primock57_day1_consultation01_patient.TextGrid": {"Patient": 487},
    "docling_webvtt_example_02.vtt": {"Esme": 7, "Mary": 4},
    "docling_webvtt_example_03.vtt": {"Speaker A": 34, "Speaker B": 29},
    "engager_ideal_course_session1.vtt": {
        "Professor Ed": 18,
        "Tom Miller": 8,
        "Samantha Smith": 7,
        "Robert Jones": 5,
        "Wei Ling": 7,
        "Jose Alvarez": 8,
        "A.J. Lopez": 5,
        "Dr. Brown": 7,
    },
    "webvttpy_captions_with_bom.vtt": {"Unnamed": 12},
    "webvttpy_comments.vtt": {"Speaker 1": 12, "Speaker 2": 8},
    "webvttpy_cue_tags.vtt": {"Unnamed": 13},
    "webvttpy_sample.vtt": {"Unnamed": 48},
    "nativewhisperx_whisperx-parity-sample.json": {"SPEAKER_00": 2, "SPEAKER_01": 2},
    "whisperxfastapi_aligned_transcript.json": {"Unnamed": 13},
    "whisperxfastapi_transcript.json": {"Unnamed": 13},
    "sktalk_file02.eaf": {"A": 19, "B": 17},  # Lorem ipsum, which could as well be jargon.
}
NOT_ENGLISH = {
    "rpraat_2pr.TextGrid": {"Unnamed": 74},
    "rpraat_H.TextGrid": {"Unnamed": 10},
    "rpraat_H_UTF16.TextGrid": {"Unnamed": 10},
    "rpraat_H_short.TextGrid": {"Unnamed": 10},
    "chatter_shortenings-in-words.cha": {"CHI": 6, "MOT": 3},
    "rpraat_H_short_UTF16.TextGrid": {"Unnamed": 10},
}


@pytest.fixture(scope="module")
def samples(data):
    return {p.name: p for p in (data / "formats").glob("*/*") if p.parent.name != "licences"}


def test_every_sample_has_an_expected_value(samples):
    assert samples.keys() == REFUSED.keys() | WORDS.keys() | NOT_ENGLISH.keys()


@pytest.mark.parametrize("name", WORDS)
def test_a_sample_gives_its_words_and_the_same_rows_in_the_app(
    samples, workspace, tmp_path, run, name
):
    run("analyze", samples[name], "--out", tmp_path / "out")
    rows = read_csv(tmp_path / "out" / "features.csv")
    assert {row["speaker"]: int(row["words"]) for row in rows} == WORDS[name]
    upload(workspace, samples[name])
    work(workspace)
    assert_same_rows(workspace, rows)


@pytest.mark.parametrize("name", REFUSED)
def test_a_sample_gives_its_message(samples, name):
    with pytest.raises(InputError, match=REFUSED[name]):
        clinic.analyze(samples[name])


@pytest.mark.parametrize("name", NOT_ENGLISH)
def test_a_sample_in_another_language_is_not_taken_for_english(samples, name):
    words = Document.of([draft_of(samples[name])]).transcript.words
    assert Counter(word.speaker for word in words) == NOT_ENGLISH[name]
    assert clinic.analyze(samples[name]).transcript.language.code != "en"


def test_one_chat_marker_can_hold_two_repeats(data):
    analysis = clinic.analyze(data / "formats/cha/batchalign_test.cha", count_marks=True)
    transcript = analysis.transcript
    assert sum(ENGLISH.is_filled_pause(word.text) for word in transcript.words) == 2
    assert (len(transcript.utterances), len(transcript.repairs)) == (13, 3)


def test_consultations_and_interviews_have_two_speakers(data, tmp_path, run):
    with tarfile.open(data / "primock57.tar.xz") as archive:
        archive.extractall(tmp_path / "in", filter="data")
    run("analyze", tmp_path / "in", *(data / "interviews").glob("*.txt"), "--out", tmp_path / "out")
    roles = {}
    for row in read_csv(tmp_path / "out" / "features.csv"):
        roles.setdefault(row["recording"], []).append(row["role"])
    assert [sorted(each) for each in roles.values()] == [["clinician", "patient"]] * 51

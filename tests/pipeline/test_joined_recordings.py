"""A visit in parts, in a file for each speaker or in several tracks gives what one file gives."""

import shutil

import numpy as np
import pytest

import clinic
from clinic.batch.inputs import find_visits
from clinic.cohort.blocks.sound import sound_frames
from clinic.cohort.blocks.summaries import summarise
from clinic.core.identity import InputFile, Match, compare_files
from clinic.core.transcript import Span
from clinic.exports.formats import EXPORTS
from clinic.formats.inputs import SoundFiles
from clinic.pipeline.seams import SEAM
from clinic.report.page import report
from clinic.report.transcript import silences_of
from clinic.results import analysis_json
from clinic.scoring.sections import Sections
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.recognisers.weights import PARAKEET
from tests.builders import CASES, write
from tests.speech.sound import cut, save

SOUND = CASES / "sound"
PARTS, PER_SPEAKER = sorted(SOUND.glob("parts/*")), sorted(SOUND.glob("per_speaker/*"))
WITH_PARAKEET = ("--asr-model", PARAKEET)
SCRIPT = """Doctor: Good morning. How have you been since the spring?
Patient: Not too bad, but, um, I keep losing my glasses. And last week I missed the bus.
Doctor: Who does the shopping at home?
Patient: My neighbour takes me to the, to the, market on Fridays.
Doctor: And how are you sleeping?
Patient: I wake up early and listen to the birds.
"""


def assert_as_clean(analysis):
    words = [(each.role, each.measures["words"]) for each in analysis.speakers]
    assert words == [("clinician", 20), ("patient", 37)]
    counts = ("filled_pauses", "repeats", "short_pauses", "long_pauses")
    assert [analysis.patient.measures[name] for name in counts] == [1, 1, 0, 2]
    assert analysis.patient.measures["pitch_sd_semitones"] == pytest.approx(3.6, abs=0.5)


def analyses_in(folder):
    return [analysis_json.read_analysis(path) for path in sorted(folder.glob("*.json"))]


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["clean.opus", "per_speaker/*", "two_tracks.mkv", "echo.opus"])
def test_every_form_of_the_visit_gives_the_same(pattern):
    assert_as_clean(clinic.analyze(*SOUND.glob(pattern), asr_model=PARAKEET))


@pytest.mark.slow
def test_an_iphone_memo_is_found_in_a_folder(run, tmp_path):
    run("analyze", SOUND / "qta", "--out", tmp_path, *WITH_PARAKEET)
    assert_as_clean(*analyses_in(tmp_path))


@pytest.mark.slow
def test_parts_are_joined_in_order_and_stay_joined(run, tmp_path):
    run("analyze", *reversed(PARTS), "--join", "--out", tmp_path, *WITH_PARAKEET)
    (analysis,) = analyses_in(tmp_path)
    assert_as_clean(analysis)
    assert b"visit_part2.opus from 0:13" in report(analysis)
    assert all(export.write(analysis) for export in EXPORTS.values())

    run("analyze", SOUND / "parts", "--speakers", 2, "--out", tmp_path, *WITH_PARAKEET)
    (again,) = analyses_in(tmp_path)
    assert_as_clean(again)
    assert [word.text for word in again.transcript.words].count(SEAM) == 1


@pytest.mark.slow
@pytest.mark.parametrize("is_typed", [False, True])
def test_a_seam_is_no_pause(tmp_path, is_typed):
    (clean,) = decode(SOUND / "clean.opus")
    in_first_long_pause = round(9.6 * SAMPLE_RATE)
    first = save(tmp_path / "visit 1.wav", clean[:in_first_long_pause])
    second = save(tmp_path / "visit 2.wav", clean[in_first_long_pause:])
    typed = [write(tmp_path / "visit.txt", SCRIPT)] if is_typed else []
    analysis = clinic.analyze(first, second, *typed, asr_model=PARAKEET)
    shown = silences_of(analysis, Sections.of(analysis.version))
    assert not any(each.span.start < 10 and each.span.end > 9 for each in shown)
    measures = analysis.patient.measures
    assert (measures["words"], measures["short_pauses"], measures["long_pauses"]) == (37, 0, 1)


def test_a_zoom_folder_is_one_visit_without_being_told(tmp_path):
    shutil.copytree(SOUND / "per_speaker", tmp_path / "Audio Record")
    shutil.copy(SOUND / "clean.opus", tmp_path / "audio1234567890.opus")
    (visit,) = find_visits([tmp_path])
    assert len(visit.paths) == 3


def test_two_recordings_of_one_length_are_two_visits(tmp_path):
    save(tmp_path / "P01.wav", cut(0, 25))
    save(tmp_path / "P02.wav", cut(25, 50))
    assert [visit.name for visit in find_visits([tmp_path])] == ["P01", "P02"]


def test_a_3gpp_file_is_found_and_read(tmp_path):
    save(tmp_path / "a.3gp", cut(0, 2), "aac").rename(tmp_path / "a.3gpp")
    (visit,) = find_visits([tmp_path])
    assert decode(*visit.paths).shape[1] == pytest.approx(2 * SAMPLE_RATE, rel=0.05)


def test_a_shared_part_does_not_make_two_visits_one():
    intro, first, second = (InputFile(name, name, is_recording=True) for name in "abc")
    assert compare_files([intro, first], [intro, second]) is Match.NONE
    assert compare_files([intro, first], [first]) is Match.OVERLAP


@pytest.mark.slow
def test_a_model_of_the_sound_hears_the_second_part():
    spans = [Span(15.5, 18.1), Span(25.2, 27.4)]
    whole, joined = (
        summarise("sound", sound_frames(recording, spans))
        for recording in (SOUND / "clean.opus", SoundFiles.at(*PARTS))
    )
    assert np.corrcoef(joined, whole)[0, 1] > 0.99

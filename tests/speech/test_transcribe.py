"""The real models on the synthetic sample, and on recordings cut from it."""

import json
import subprocess
from itertools import pairwise
from shutil import which

import numpy as np
import pytest

import clinic
from clinic.core.errors import InputError, ModelError
from clinic.languages import ENGLISH
from clinic.speech.audio import SAMPLE_RATE
from clinic.training.corpora.recordings import ReferenceTranscript, read_reference
from clinic.training.evaluation.speech import score_speech
from tests.builders import CONSULTATION_SCRIPT, typed, write
from tests.speech.sound import cut, hiss, save

needs_espeak = pytest.mark.skipif(not which("espeak-ng"), reason="espeak-ng is not installed")


@pytest.fixture(scope="module")
def turns(sample):
    """The words of each of the sample's turns; the doctor has the even ones."""
    return [[sample.transcript.words[i] for i in own] for _, own in sample.transcript.turns()]


def sound_of(words):
    return cut(max(words[0].start - 0.2, 0), words[-1].end + 0.2)


def texts(words):
    return [ENGLISH.normalise(word.text) for word in words]


def test_the_sample_is_verbatim_with_the_right_speakers(sample):
    script = clinic.analyze(CONSULTATION_SCRIPT)
    figures = score_speech(
        ReferenceTranscript(list(script.transcript.words)), sample.transcript
    ).figures()
    assert figures["WER"] < 0.02
    assert figures["filler_recall"] == figures["filler_precision"] == figures["right_speaker"] == 1
    assert sample.roles == {"Speaker 1": "clinician", "Speaker 2": "patient"}
    assert sample.patient.measures["repeats"] == 7
    assert 0 < sample.patient.measures["pitch_sd_semitones"] < 6


def test_fluent_speech_has_no_disfluency_and_its_pauses_are_true(turns, tmp_path):
    fluent = [turns[n] for n in (0, 2, 4, 8, 10)]
    pieces, silences = [], {}
    for number, (words, seconds) in enumerate(zip(fluent, (0, 0.3, 0.7, 1.5, 5), strict=True)):
        at = 3 + (number == 1)  # Between two words in mid-sentence, with no silence of their own.
        edge = words[at].start
        pieces += [
            cut(words[0].start - min(words[0].start, 0.3), edge),
            np.zeros(round(seconds * SAMPLE_RATE)),
        ]
        pieces.append(cut(edge, words[-1].end + 0.3))
        silences[sum(map(len, fluent[:number])) + at] = seconds + edge - words[at - 1].end
    sound = np.concatenate(pieces)
    analysis = clinic.analyze(save(tmp_path / "a.wav", sound + hiss(len(sound) / SAMPLE_RATE, 10)))

    (speaker,), words = analysis.speakers, analysis.transcript.words
    assert texts(words) == texts(word for turn in fluent for word in turn)
    assert speaker.measures["filled_pauses"] == speaker.measures["repairs"] == 0
    gaps = {n: after.start - before.end for n, (before, after) in enumerate(pairwise(words), 1)}
    # A cut can leave a short word's first sound before the silence, and the word with it.
    found = {n: max(gaps[n], gaps[n + 1]) for n in silences}
    assert found == pytest.approx(silences, abs=0.1)


def music(seconds):
    time = np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE
    pitch = 220 * 2 ** (np.array([0, 4, 7, 12, 7, 5, 2])[(2 * time).astype(int) % 7] / 12)
    return (
        4000
        * np.exp(-8 * (time % 0.5))
        * sum(np.sin(2 * np.pi * n * pitch * time) / n for n in (1, 2, 3))
    )


@pytest.mark.parametrize(
    "sound", [hiss(60, 0), hiss(60, 3000), music(60)], ids=["silence", "noise", "music"]
)
def test_no_words_come_from_what_is_not_speech(tmp_path, sound):
    with pytest.raises(InputError, match="no speech was found"):
        clinic.analyze(save(tmp_path / "a.wav", sound))


def test_a_soft_speaker_and_a_real_run_of_one_word_survive(turns, tmp_path):
    soft = [sound_of(turns[1]), *[sound_of(turns[5])] * 5]
    sound = np.concatenate(
        [sound_of(turns[0]), *(0.04 * each for each in soft), sound_of(turns[2])]
    )
    turn_file = write(tmp_path / "a.rttm", "SPEAKER a 1 0 2.8 - - GP\nSPEAKER a 1 3 11 - - Ann\n")
    analysis = clinic.analyze(save(tmp_path / "a.wav", sound), turn_file)
    assert texts(analysis.transcript.words) == texts(
        [*turns[0], *turns[1], *turns[5] * 5, *turns[2]]
    )
    assert analysis.roles == {"GP": "clinician", "Ann": "patient"}


def test_a_channel_each_keeps_overlapping_speech(turns, tmp_path):
    doctor, patient = sound_of(turns[4]), sound_of(turns[1])
    both = np.zeros((2, 3 * SAMPLE_RATE + len(patient)))
    both[0, : len(doctor)], both[1, -len(patient) :] = doctor, patient
    analysis = clinic.analyze(save(tmp_path / "a.wav", both + 0.05 * both[::-1]))
    words, streams = analysis.transcript.words, analysis.transcript.streams.values()
    doctors, patients = (" ".join(texts(words[i] for i in own)) for own in streams)
    assert doctors.split() == texts(turns[4])
    # Here "uh, my" can be heard as "um, my", depending on the processor's rounding.
    assert patients.replace(" um my ", " uh my ").split() == texts(turns[1])
    assert analysis.speakers[0].measures["conversation_overlaps_per_minute"] > 0


def test_a_transcript_takes_its_times_from_the_recording(turns, tmp_path):
    true = [word for turn in turns[:3] for word in turn]
    recording = save(tmp_path / "a.wav", cut(0, true[-1].end + 0.3))
    lines = [(who, " ".join(w.text for w in turn)) for who, turn in zip("DPD", turns, strict=False)]
    aligned = clinic.analyze(
        recording, write(tmp_path / "a.txt", typed(lines).replace("things", "fings"))
    )
    words = aligned.transcript.words
    assert (aligned.provenance.source, list(aligned.roles)) == ("aligned", ["D", "P"])
    assert "fings" in texts(words)
    assert [w.start for w in words] == pytest.approx([w.start for w in true], abs=0.15)
    with pytest.raises(InputError, match="does not match the recording"):
        clinic.analyze(recording, write(tmp_path / "b.txt", typed()), asr_model="base")


def espeak(path, voice, text):
    subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "-w", path, text], check=True)
    return path


@needs_espeak
@pytest.mark.parametrize("model", ["parakeet", "small.en", "base"])
def test_another_language_is_refused_by_name(tmp_path, model):
    text = (
        "Buenos días, doctor. Desde hace tres semanas me duele mucho la cabeza y no puedo dormir "
        "por la noche. Mi hija dice que también se me olvidan las cosas."
    )
    with pytest.raises(InputError, match="seems to be Spanish"):
        clinic.analyze(espeak(tmp_path / "a.wav", "es", text), asr_model=model, language="en")


@needs_espeak
def test_an_accent_is_not(tmp_path):
    text = "Good morning, doctor. I have had a bad headache for three weeks, and I cannot sleep."
    analysis = clinic.analyze(espeak(tmp_path / "a.wav", "en-029", text))
    assert {"doctor", "three", "weeks"} < set(texts(analysis.transcript.words))


@needs_espeak
def test_jargon_is_not_taken_for_latin(tmp_path):
    text = (
        "Oh the pazzeno, the ratelli, con massino del farrato, pellini tomasso, vendo la carrota "
        "minelli. Estrella mandico, perato sunima, los camberos di palanto, mirado escunto, "
        "bellano trafico mendera."
    )
    words = clinic.analyze(espeak(tmp_path / "a.wav", "en-gb", text)).transcript.words
    assert len(words) > 10
    assert "[Latin]" not in [word.text for word in words]


def test_an_unknown_model_is_explained(tmp_path):
    recording = save(tmp_path / "a.wav", cut(0, 3))
    with pytest.raises(ModelError, match="neither a folder nor one of"):
        clinic.analyze(recording, asr_model="huge")
    with pytest.raises(ModelError, match="not a whole Whisper model"):
        clinic.analyze(recording, asr_model=tmp_path)


def test_a_real_call_with_a_sum_of_money(data):
    path = data / "calls/0091a706bc604188.flac"
    transcript = clinic.analyze(path).transcript
    assert score_speech(read_reference(path), transcript).figures()["right_speaker"] == 1
    assert texts(transcript.words).count("dollars") == 1
    assert not any(character.isdigit() for word in transcript.words for character in word.text)


def test_the_command_scores_a_recording(run, tmp_path):
    write(tmp_path / "a.txt", "D: Um, good morning. What brings you in today?")
    printed = run("evaluate", "speech", save(tmp_path / "a.wav", cut(0, 3.5)), "--json")
    assert json.loads(printed.out)["a"]["WER"] == 1 / 8

"""One short conversation, with every count and timing measure worked out by hand."""

import math
from dataclasses import replace
from statistics import stdev

import pytest

from clinic.core.signs import WORD_FINDING_SIGNS
from clinic.core.transcript import Role, Span, TaggedTranscript, Word
from clinic.languages import ENGLISH
from clinic.measures.catalogue import MEASURES, measure
from clinic.measures.conversation import Conversation
from clinic.measures.intervals import wilson
from clinic.measures.sample import Sample
from tests.builders import marked

# Each line starts at the given second, and every word takes 0.5 s.
LINES = [
    ("D", 0.0, "how are you? /"),  # To 1.5.
    ("D", 3.5, "any pain? /"),  # To 4.5, after 2 s without an answer.
    ("P", 5.5, "{F um } [ I + I ] fell"),  # To 7.5, after a gap of 1 s.
    ("P", 8.0, "[ on Monday + {E I mean } on Friday ] /"),  # To 11, after a pause of 0.5 s.
    ("D", 9.2, "right /"),  # To 9.7, wholly during the patient's speech.
    ("P", 13.0, "[ it was + ] {F uh } [ sh- + she ] helped /"),  # To 16, after a pause of 2 s.
    ("D", 20.0, "tell me more /"),  # To 21.5, after a lapse of 4 s.
    ("P", 24.5, "no /"),  # To 25, after a lapse of 3 s.
]
ROLES = {"D": Role.CLINICIAN, "P": Role.PATIENT}
MINUTES = 25 / 60
COUNTS = {
    "utterances": (3, 4),
    "edit_terms": (4, 0),
    "filled_pauses": (2, 0),
    "uhs": (1, 0),
    "ums": (1, 0),
    "repairs": (4, 0),
    "repeats": (2, 0),
    "substitutions": (1, 0),
    "deletes": (1, 0),
    "fragments": (1, 0),
    "short_pauses": (1, 0),
    "long_pauses": (1, 0),
    **dict.fromkeys(WORD_FINDING_SIGNS, (0, 0)),
}
EXPECTED = {
    "clarification_requests": (0, 0),
    "clarification_requests_per_100_words": (0, 0),  # For the patient and for the doctor.
    "words": (17, 9),
    **COUNTS,
    **{f"{name}_per_100_words": (p / 0.17, d / 0.09) for name, (p, d) in COUNTS.items()},
    "repairs_per_utterance": (4 / 3, 0),
    "reparandum_mean_words": ((1 + 2 + 2 + 1) / 4, None),
    "utterance_mean_words": (7 / 3, 9 / 4),  # I fell on Friday / she helped / no
    "turns": (2, 2),
    "words_per_turn": (17 / 2, 8 / 2),
    "speaking_seconds": (8.5, 4.5),
    "short_pause_time_ratio": (0.5 / 8.5, 0),
    "long_pause_time_ratio": (2 / 8.5, 0),
    "gaps": (1, 0),
    "gaps_per_turn": (1 / 2, 0),
    "gap_mean_seconds": (1, None),
    "lapses": (1, 1),
    "lapses_per_turn": (1 / 2, 1 / 2),
    "lapse_mean_seconds": (3, 4),
    "attributable_silences": (1, 0),
    "attributable_silences_per_turn": (1 / 2, 0),
    "attributable_silence_mean_seconds": (2, None),
    "syllables_per_minute": (19 / 11 * 60, 10 / 4.5 * 60),
    "words_per_pause": (17 / 2, None),
    "words_per_speaking_second": (2, 2),
    "phonation_rate": (math.asin(math.sqrt(8.5 / 11)), math.pi / 2),
    "floor_share": (8.5 / 13, 4.5 / 13),
    "conversation_gaps_per_minute": (1 / MINUTES,) * 2,
    "conversation_gap_mean_seconds": (1, 1),
    "conversation_lapses_per_minute": (2 / MINUTES,) * 2,
    "conversation_lapse_mean_seconds": (3.5, 3.5),
    "conversation_overlaps_per_minute": (1 / MINUTES,) * 2,
    "conversation_speaker_changes_per_minute": (3 / MINUTES,) * 2,
}


def conversation(lines=LINES):
    pairs = [
        (Word(text, speaker, start + n / 2, start + n / 2 + 0.5), tags)
        for speaker in ROLES
        for (start, n), text, tags in zip(
            [(s, n) for who, s, m in lines if who == speaker for n in range(len(marked(m)[0]))],
            *marked(" ".join(markup for who, _, markup in lines if who == speaker)),
            strict=True,
        )
    ]
    words, tags = zip(*sorted(pairs, key=lambda pair: pair[0].start), strict=True)
    return TaggedTranscript(words, tags=tags)


def measured(transcript, speaker="P", left_out=()):
    return measure(Sample(Conversation.of(transcript, ROLES, left_out), speaker))


@pytest.mark.parametrize(("column", "speaker"), [(0, "P"), (1, "D")])
def test_every_measure_has_its_worked_out_value(column, speaker):
    found = {
        name: value for name, value in measured(conversation(), speaker).items() if name in MEASURES
    }
    # The rest need more words, POS tags or the recording.
    expected = dict.fromkeys(MEASURES) | {name: both[column] for name, both in EXPECTED.items()}
    assert found == pytest.approx(expected, abs=1e-4)


def test_without_word_times_timing_is_empty_not_zero():
    timed = conversation()
    found = measured(replace(timed, words=tuple(Word(w.text, w.speaker) for w in timed.words)))
    assert {found[name] for name, each in MEASURES.items() if each.needs_times} == {None}
    assert found["repairs"] == 4


def test_unintelligible_speech_is_no_pause():
    found = measured(replace(conversation(), unintelligible=(Span(11.1, 12.8, "P"),)))
    assert (found["long_pauses"], found["short_pauses"], found["speaking_seconds"]) == (0, 1, 10.5)


def test_a_stretch_that_is_left_out_leaves_no_pause_behind():
    transcript = conversation()
    out = {i for i, word in enumerate(transcript.words) if 8 <= word.start < 11}
    found = measured(transcript, left_out=out)
    assert [found[n] for n in ("words", "repairs", "short_pauses", "long_pauses")] == [11, 3, 0, 0]


def test_language_and_voice():
    texts = ["cat", "sat"] * 25 + ["down"]
    words = [Word(t, "P", pitch_hz=100 * (1 + n % 2), level_db=n) for n, t in enumerate(texts)]
    tags = [replace(t, pos=("NN", "VBD")[n % 2]) for n, t in enumerate(marked(" ".join(texts))[1])]
    found = measured(TaggedTranscript(tuple(words), tags=tuple(tags), surprisal=(None, *[3] * 50)))
    expected = {
        "mattr": (2 / 50 + 3 / 50) / 2,
        "noun_share": 26 / 51,
        "verb_share": 25 / 51,
        "pronoun_share": 0,
        "surprisal_mean_bits": 3,
        "pitch_sd_semitones": stdev([0] * 26 + [12] * 25),
        "loudness_sd_db": stdev(range(51)),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_intervals_are_wilsons():
    assert wilson(25 / 30, 30) == pytest.approx((0.664, 0.927), abs=1e-3)
    found = measured(conversation())
    assert found["repairs_per_100_words_high"] == pytest.approx(
        100 * wilson(4 / 17, 17)[1], abs=1e-3
    )


def test_syllables():
    known = {"the": 1, "table": 2, "walked": 1, "wanted": 2, "memory": 3, "going": 2, "made": 1}
    assert {word: ENGLISH.syllables(word) for word in known} == known

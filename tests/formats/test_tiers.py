import pytest
from praatio import textgrid
from pympi import Eaf

from clinic.core.errors import InputError
from tests.builders import CASES, write
from tests.exports.analyses import counts, omissions, read

DOCTOR = [(0, 2, "what brings you in"), (6, 7, "since when"), (10, 11, "I see")]
PATIENT = [(3, 5, "I um I keep forgetting"), (8, 9, "the spring"), (12, 13, "yes")]
BOTH = {"Doctor": 8, "Patient": 8}


def relabelled(intervals, *labels):
    return [(start, end, label) for (start, end, _), label in zip(intervals, labels, strict=True)]


def word_by_word(intervals):
    return [
        (start + n / 4, start + (n + 1) / 4, word)
        for start, _, text in intervals
        for n, word in enumerate(text.split())
    ]


@pytest.fixture
def grid(tmp_path):
    def file(tiers, form="long_textgrid"):
        whole = textgrid.Textgrid(0, 20)
        for name, intervals in tiers.items():
            whole.addTier(textgrid.IntervalTier(name, intervals, 0, 20))
        whole.save(str(tmp_path / "a.TextGrid"), form, True)
        return tmp_path / "a.TextGrid"

    return file


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("slp.TextGrid", {"Speech-language pathologist": 4, "Patient": 3}),
        ("maus.TextGrid", {"Unnamed": 2}),
        ("exp.TextGrid", {"P": 3}),
        ("ref_tx.eaf", {"P": 8}),
        ("unaligned_top.eaf", {"P": 6}),
        ("codes.eaf", {"P": 6}),
    ],
)
def test_cases(name, words):
    assert counts(read(CASES / "transcripts" / name)) == words


@pytest.mark.parametrize(
    ("intervals", "reason"),
    [
        (relabelled(PATIENT, "repetition", "filled pause", "block"), "of codes"),
        (relabelled(PATIENT, "u.001", "u.002", "u.003"), "of numbers"),
        ([(3 + n / 8, 3.125 + n / 8, p) for n, p in enumerate("AY1 AH0 M K IY1".split())], "of ph"),
        ([(3.2, 3.5, "um")], "that repeat"),
    ],
)
def test_a_tier_is_known_by_its_contents_whatever_its_name(grid, intervals, reason):
    path = grid({"Layer": intervals, "Doctor": DOCTOR, "Patient": PATIENT})
    assert counts(read(path)) == BOTH
    (omission,) = omissions(path)
    assert omission.startswith(f"tiers {reason}")
    assert omission.endswith("(tier 1)")


@pytest.mark.parametrize(
    ("name", "intervals", "speaker"),
    [
        ("Ann", [(3.5, 4, "mhm"), (8.2, 8.6, "yeah")], "Ann"),
        ("Ann", [(14, 15, "cat"), (16, 17, "dog")], "Ann"),
        ("Speech and language therapist", [(14, 15, "thank you")], "Speech and language therapist"),
        ("Tone - utterances", [(14, 15, "thank you")], "Tone"),
        ("default", [(14, 15, "thank you")], "default"),
    ],
)
def test_no_speaker_is_dropped(grid, name, intervals, speaker):
    path = grid({"Doctor": DOCTOR, "Patient": PATIENT, name: intervals})
    assert (counts(read(path)), omissions(path)) == (BOTH | {speaker: 2}, [])


@pytest.mark.parametrize(
    ("name", "intervals", "message"),
    [
        ("Tidy", relabelled(PATIENT, "I forget", "since May", "I do"), "tier 3 may hold speech"),
        ("Layer", relabelled(PATIENT, "looks at the door", "points", "nods"), "on tier 1, tier 2"),
        ("Wife", [(3.5, 4, "Tuesday")], "tier 3 may hold speech"),
        ("Tone Hansen", [(14, 15, "thank you")], "tier 3 holds talk"),
        ("MB", [(14, 15, "thank you")], "tier 3 holds talk"),
        ("Layer", [(n, n + 0.5, "tap") for n in (14, 15, 16)], "tier 3 may hold speech or notes"),
        ("Patient text", [(14, 15, "thank you")], "different speech of one speaker"),
    ],
)
def test_a_tier_that_may_be_either_is_refused(grid, name, intervals, message):
    with pytest.raises(InputError, match=message):
        read(grid({"Doctor": DOCTOR, "Patient": PATIENT, name: intervals}))


def test_the_ending_of_its_name_settles_what_a_tier_is(grid):
    tiers, doubtful = {"Doctor": DOCTOR, "Patient": PATIENT}, [(3.5, 4, "Tuesday")]
    assert counts(read(grid(tiers | {"Wife - notes": doubtful}))) == BOTH
    assert counts(read(grid(tiers | {"Wife - utterances": doubtful}))) == BOTH | {"Wife": 1}


def test_a_clause_before_a_colon_is_no_speaker(grid):
    texts = ("D: what brings you in", "P: I forget", "so the thing is: names")
    assert counts(read(grid({"text": relabelled(DOCTOR, *texts)}))) == {"D": 4, "P": 7}


def test_speakers_may_be_named_on_a_tier_or_in_the_labels(grid):
    turns = sorted(
        [(*each, "Doctor") for each in DOCTOR] + [(*each, "Patient") for each in PATIENT]
    )
    speech, names = [turn[:3] for turn in turns], [(a, b, name) for a, b, _, name in turns]
    assert counts(read(grid({"speaker": names, "words": word_by_word(speech)}))) == BOTH
    labelled = [(start, end, f"{name}: {text}") for start, end, text, name in turns]
    assert counts(read(grid({"transcript": labelled}))) == BOTH
    with pytest.raises(InputError, match="tier 1 names no one speaker for what tier 2 has at 12 s"):
        read(grid({"speaker": names[:-1], "text": speech}))


def test_a_word_tier_is_used_only_if_it_is_complete(grid):
    words = word_by_word(PATIENT)
    assert read(grid({"P": PATIENT, "words@P": words})).transcript.has_word_times
    without_filler = read(grid({"P": PATIENT, "words@P": words[:1] + words[2:]}))
    assert "um" in [word.text for word in without_filler.transcript.words]


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_damaged_textgrid_is_refused(grid, form):
    path = grid({"Doctor": DOCTOR, "Patient": PATIENT}, form)
    text = path.read_text()
    with pytest.raises(InputError, match="cut short"):
        read(write(path, text[: text.index('"the spring"')]))
    with pytest.raises(InputError, match=r"line \d+: "):
        read(write(path, text.replace("the spring", 'the "spring" then')))


def test_unaligned_annotations_keep_their_order_and_get_no_times(tmp_path):
    eaf = Eaf()
    eaf.add_tier("Patient")
    eaf.add_tier("Doctor")
    turns = sorted(
        [(*each, "Doctor") for each in DOCTOR] + [(*each, "Patient") for each in PATIENT]
    )
    for start, end, text, name in turns:
        eaf.add_annotation(name, start * 1000, end * 1000, text)
    eaf.timeslots = {slot: ms if ms < 5500 else None for slot, ms in eaf.timeslots.items()}
    eaf.to_file(str(tmp_path / "a.eaf"))
    words = read(tmp_path / "a.eaf").transcript.words
    assert " ".join(word.text for word in words) == " ".join(turn[2] for turn in turns)
    assert [word.around for word in words[9:]] == [None] * 7


def test_the_speech_under_ids_is_read_and_its_translation_is_not(tmp_path):
    eaf = Eaf()
    eaf.add_linguistic_type("below", "Symbolic_Association", timealignable=False)
    eaf.add_tier("utterance", part="Ann")
    eaf.add_tier("said", "below", "utterance")
    eaf.add_tier("plain", "below", "said")
    for n, (start, end, text) in enumerate(PATIENT):
        eaf.add_annotation("utterance", start * 1000, end * 1000, f"ann_{n}")
        eaf.add_ref_annotation("said", "utterance", start * 1000, text)
        eaf.add_ref_annotation("plain", "said", start * 1000, "it is that I do not know")
    eaf.to_file(str(tmp_path / "a.eaf"))
    assert counts(read(tmp_path / "a.eaf")) == {"Ann": 8}
    assert len(omissions(tmp_path / "a.eaf")) == 2

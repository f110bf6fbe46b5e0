"""Exports are valid, and read back to what was analysed, whatever the tagger said."""

import random
import tarfile
import time
from dataclasses import replace
from datetime import datetime
from xml.etree import ElementTree

import pytest
from batchalign import CHATFile
from hypothesis import given, settings
from hypothesis import strategies as st

from clinic.core.facts import Fact, Standing
from clinic.core.identity import InputFile
from clinic.core.lexicon import is_unintelligible, is_word
from clinic.core.statements import Topic
from clinic.core.transcript import RepairKind, Role, Span, Tags, Transcript, Word
from clinic.core.visit import Visit
from clinic.exports.formats import EXPORTS
from clinic.formats.dispatch import read_drafts
from clinic.formats.document import Document
from clinic.languages import ENGLISH
from clinic.tagging import scheme
from clinic.tagging.scheme import Part
from tests.builders import CASES, write
from tests.exports.analyses import analysis_of, counts, exported, omissions, read

VOCABULARY = """I I I the the the, no no no. um uh, Er ER you know sh- she 74 seventy-four 2nd 1984
0 3.5 B12 120/80 £5 a.m. T_V uh-huh don't café www xx b-b-bus s::even ≠post ssso what? 10- well--
e\x01x oh & xxx""".split(" ")
NAMES = ["Doctor", "Speaker 1", "Smith, Ann", "SPEAKER_00", "José", "PAR", "Tone", "Patient's wife"]
NEXT_STATES = {a: [b for b in scheme.STATES if b.may_follow(a)] for a in scheme.STATES}


def random_tags(transcript, chance):
    """Any that the tagger's grammar allows, with any reach."""
    tags = [Tags()] * len(transcript.words)
    for stream in transcript.streams.values():
        state, said = scheme.STATES[scheme.BEFORE_FIRST_WORD], 0
        for position in stream:
            choices = NEXT_STATES[state]
            (state,) = chance.choices(choices, [1 if each.ends else 6 for each in choices])
            said, part = 0 if state.starts else said + 1, state.part
            kind = RepairKind.DELETE if part is Part.ONSET_DELETE else RepairKind.SUBSTITUTION
            tags[position] = Tags(
                edit_term=part in scheme.EDITS,
                reach=chance.randint(1, min(said, 5)) if part in scheme.ONSETS else 0,
                closes=kind if part in scheme.CLOSERS else None,
                ends_utterance=state.ends,
            )
    return tuple(tags)


def random_analysis(seed, timing):
    chance = random.Random(seed)
    speakers, words, spans, clock = chance.sample(NAMES, 3), [], [], 1.0
    free_from = dict.fromkeys(speakers, 0.0)
    for turn in range(12):
        speaker = chance.choice(speakers)
        texts = ["so", *" ".join(chance.choices(VOCABULARY, k=chance.randint(0, 9))).split()]
        clock = max(clock + chance.choice([0.25, 0.5, 3]), free_from[speaker])
        start = clock + turn / 100  # No two words start together, so their order is defined.
        bounds = [round(start + n / 4, 3) for n in range(len(texts) + 1)]
        passage = Span(bounds[0], bounds[-1], speaker)
        free_from[speaker] = clock + len(texts) / 4
        if timing != "none" and words and chance.random() < 0.1:
            spans.append(passage)
            continue
        for n, text in enumerate(texts):
            times = bounds[n : n + 2] if timing == "words" else (None, None)
            words.append(Word(text, speaker, *times, passage if timing == "passages" else None))
    if timing == "words":
        words.sort(key=lambda word: word.start)
        spans += [word.span for word in words if is_unintelligible(word.text)]
    transcript = Transcript(tuple(w for w in words if w.text != "&"), tuple(spans))
    out, task = (sorted(chance.sample(range(len(transcript.words)), 2)) for _ in range(2))
    document = Document(
        transcript,
        dict(zip(speakers, Role, strict=True)),
        random_tags(transcript, chance),
        dict.fromkeys(range(*task), "picture 1"),
        frozenset(range(*out)),
    )
    return analysis_of(document)


def said(analysis, *, with_marks=True):
    """By speaker, each word with all that an export must keep of it."""
    version, transcript = analysis.version, analysis.transcript

    def described(i):
        word = transcript.words[i]
        kept = (ENGLISH.normalise(word.text), ENGLISH.stuttering(word.text), i in version.left_out)
        marks = (transcript.tags[i], version.task_names.get(word.id), word.span)
        return (*kept, *marks) if with_marks else kept

    return {name: list(map(described, own)) for name, own in transcript.streams.items()}


def through_chat(analysis, folder):
    path = exported(analysis, "chat", folder)
    CHATFile.parse(path.read_text("utf-8"))  # TalkBank's validator raises on any error.
    return read(path)


@pytest.mark.parametrize("timing", ["none", "passages", "words"])
def test_chat_with_any_tags_is_valid_and_reads_back_the_same(tmp_path, timing):
    for seed in range(60):
        analysis = random_analysis(seed, timing)
        back = through_chat(analysis, tmp_path)
        assert (said(back), back.roles) == (said(analysis), analysis.roles), seed
        for name in ("words", "utterances", "edit_terms", "repeats", "substitutions", "deletes"):
            assert counts(back, name) == counts(analysis, name), seed
        assert counts(back, "turns") == counts(analysis, "turns"), seed


@pytest.mark.parametrize("name", ["textgrid", "elan"])
@pytest.mark.parametrize("timing", ["passages", "words"])
def test_tiers_read_back_with_roles_and_what_was_left_out(tmp_path, name, timing):
    for seed in range(30):
        analysis = random_analysis(seed, timing)
        path = exported(analysis, name, tmp_path)
        back = read(path)
        assert said(back, with_marks=False) == said(analysis, with_marks=False), seed
        assert back.roles == analysis.roles
        assert not [each for each in omissions(path) if "tiers" in each]


@settings(max_examples=150)
@given(st.text(max_size=6) | st.text("ab-_':^≠↫.1 [x", max_size=8), st.text(min_size=1, max_size=9))
def test_any_word_and_any_name_give_valid_chat(tmp_path, text, name):
    words = (Word("so", name), Word(text, name), Word("then", name))
    analysis = analysis_of(Document(Transcript(words), task_names={1: name}))
    assert list(counts(through_chat(analysis, tmp_path)).values()) == [2 + is_word(text)]


def test_the_consultations_read_back_from_chat(data, tmp_path):
    with tarfile.open(data / "primock57.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    paths = sorted(tmp_path.rglob("*.TextGrid"))
    assert len(paths) == 90
    for pair in zip(paths[::2], paths[1::2], strict=True):
        document = Document.of_speakers([(path.name, read_drafts(path)[""]) for path in pair])
        tags = random_tags(document.transcript, random.Random(0))
        analysis = analysis_of(replace(document, marks=tags))
        back = through_chat(analysis, tmp_path)
        assert said(back) == said(analysis)
        assert back.transcript.repairs == analysis.transcript.repairs


@pytest.mark.parametrize("case", ["visit 1.csv", "control_char.csv"])
@pytest.mark.parametrize("name", ["chat", "elan", "textgrid"])
def test_long_names_digits_and_control_characters(tmp_path, case, name):
    analysis = read(CASES / "transcripts" / case)
    through_chat(analysis, tmp_path)
    back = read(exported(analysis, name, tmp_path))
    assert said(back, with_marks=False) == said(analysis, with_marks=False)


def test_chat_spells_a_number_and_says_how_it_was_written(tmp_path):
    path = write(tmp_path / "a.txt", "P: 74 2nd 1984 120/80 0.5 30th\n")
    assert (
        "seventy_four [= 74] second [= 2nd] nineteen_eighty_four [= 1984] "
        "one_hundred_twenty_eighty [= 120/80] zero_point_five [= 0.5] thirtieth [= 30th] ."
    ) in EXPORTS["chat"].write(read(path)).decode()


def test_gems_exclusions_xxx_and_the_visit_survive(tmp_path):
    analysis = read(CASES / "visits" / "gems.cha")
    analysis = replace(analysis, visit=Visit("", "2025-02-28", 81.5, "female", 19))
    back = through_chat(analysis, tmp_path)
    assert (said(back), back.roles, back.visit) == (said(analysis), analysis.roles, analysis.visit)
    text = (tmp_path / "export.cha").read_text()
    assert "*PAR:\tthe xxx is running over .\n*PAR:\tis that enough ? [+ exc]\n@Eg:\tCookie" in text


@pytest.mark.parametrize("name", ["chat", "elan", "textgrid"])
def test_unintelligible_speech_is_still_no_pause(tmp_path, name):
    back = read(exported(read(CASES / "transcripts" / "xxx_pause.cha"), name, tmp_path))
    assert (counts(back, "long_pauses"), counts(back, "speaking_seconds")) == (
        {"PAR": 0},
        {"PAR": 4},
    )


def test_typed_stuttering_is_written_as_clan_counts_it():
    analysis = read(CASES / "visits" / "stutter_typed.txt")
    assert "a ↫b-b-b↫bus ↫d-d↫driver for" in EXPORTS["chat"].write(analysis).decode()
    assert "a bus driver for" in EXPORTS["fluent"].write(analysis).decode()


@pytest.mark.parametrize("name", ["chat", "elan", "textgrid"])
def test_roles_in_doubt_are_not_stated(tmp_path, name):
    analysis = random_analysis(0, "words")
    analysis = replace(
        analysis, version=analysis.version.with_fact(Fact(Topic.ROLES, Standing.OPEN))
    )
    through_chat(analysis, tmp_path)
    assert read_drafts(exported(analysis, name, tmp_path))[""].roles == {}


@pytest.fixture
def in_india(monkeypatch):
    monkeypatch.setenv("TZ", "IST-5:30")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_elan_links_its_recording_and_has_a_valid_date(in_india):
    document = Document(Transcript((Word("yes", "P", 0, 1),)))
    analysis = analysis_of(document, inputs=(InputFile("visit #1.WAV", "", is_recording=True),))
    root = ElementTree.fromstring(EXPORTS["elan"].write(analysis))
    assert abs(datetime.fromisoformat(root.get("DATE")).timestamp() - time.time()) < 60
    media = root.find("HEADER/MEDIA_DESCRIPTOR").attrib
    assert (media["RELATIVE_MEDIA_URL"], media["MIME_TYPE"]) == ("./visit %231.WAV", "audio/x-wav")

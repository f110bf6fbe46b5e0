"""The rule for a corrected transcript, on real consultations. The corrections are synthetic."""

import random
from dataclasses import replace
from itertools import combinations, permutations

import pytest

from clinic.batch.inputs import find_visits
from clinic.core.likeness import is_same_talk, same_speaker, was_split, wording_of
from clinic.core.transcript import Transcript, Word
from clinic.formats.inputs import VisitFiles
from clinic.pipeline.contents import read_documents
from clinic.training.corpora.source import corpus_files

DEVELOPMENT = 22  # The first consultations of PriMock57, on which the thresholds were chosen.


@pytest.fixture(scope="module")
def held_out(data, tmp_path_factory):
    """The words of PriMock57's other 23 consultations, and of the six interviews."""
    folder = tmp_path_factory.mktemp("primock")
    for name, content in corpus_files(data / "primock57.tar.xz", "day*.TextGrid").items():
        (folder / name).write_bytes(content)
    visits = find_visits([folder])[DEVELOPMENT:]
    visits += map(VisitFiles.single, sorted((data / "interviews").glob("*.txt")))
    return [read_documents(files)[""].transcript.words for files in visits]


def wording(words):
    return wording_of(Transcript(tuple(words)))


def said(**speakers):
    return wording(Word(word, name) for name, text in speakers.items() for word in text.split())


def corrected(words, share, chance):
    """Deletes, replaces or adds to this share of the words."""
    for word in words:
        other = replace(word, text=chance.choice(words).text)
        yield from (
            chance.choice([[], [other], [word, other]]) if chance.random() < share else [word]
        )


@pytest.mark.parametrize("length", [50, 200, None])
def test_different_consultations_are_never_one(held_out, length):
    talks = [wording(words[:length]) for words in held_out]
    assert (len(talks), sum(is_same_talk(*pair) for pair in combinations(talks, 2))) == (29, 0)


@pytest.mark.parametrize("length", [50, 200, None])
def test_an_examiners_script_does_not_make_two_patients_one(held_out, length):
    talks = [wording(words[:length]) for words in held_out]
    doctors = [{name: own for name, own in talk.items() if name[0] == "D"} for talk in talks]
    patients = [{name: own for name, own in talk.items() if name[0] != "D"} for talk in talks]
    pairs = permutations(range(len(talks)), 2)
    assert sum(is_same_talk(talks[a], doctors[a] | patients[b]) for a, b in pairs) == 0


@pytest.mark.parametrize(("length", "share"), [(50, 0.05), (200, 0.1), (None, 0.2)])
def test_a_corrected_transcript_is_the_same_talk(held_out, length, share):
    chance, talks = random.Random(0), [words[:length] for words in held_out]
    same = [is_same_talk(wording(own), wording(corrected(own, share, chance))) for own in talks]
    assert sum(same) == 29


def test_a_transcript_that_was_typed_on_is_the_same_talk(held_out):
    assert all(is_same_talk(wording(words[:200]), wording(words)) for words in held_out)


def test_a_patient_who_says_next_to_nothing_is_not_part_of_anothers_visit():
    script = "Tell me about your week. What did you have for breakfast? Who lives with you at home?"
    talkative = said(Doctor=script, Patient="I don't know where to begin. We went to the seaside.")
    assert not is_same_talk(said(Doctor=script, Patient="I don't know."), talkative)


def test_a_speaker_is_found_again_by_their_words():
    his, hers = "I lost my keys on Monday", "he left the stove on twice last week"
    assert same_speaker("a", said(A=his, B=hers), said(A=hers, B=his)) == "B"
    assert same_speaker("A", said(A=his, B=hers), said(B=hers)) is None
    assert was_split("A", said(A=f"{his} {hers}"), said(A=his, B=hers))
    assert not was_split("A", said(A=his, B=hers), said(A=hers, B=his))

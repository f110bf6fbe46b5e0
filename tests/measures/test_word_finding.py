"""Each sign of word-finding trouble, and what only looks like one."""

import pytest

import clinic
from clinic.core.signs import WORD_FINDING_SIGNS
from clinic.dialogue.columns import TextColumn
from clinic.languages import ENGLISH
from clinic.measures.content import TaggedWords, count_content_words, count_propositions
from tests.builders import CASES, write


@pytest.mark.parametrize(
    ("lines", "counts"),
    [
        (
            "D: Where? | P: In the, um, what's the word? I can't think of the name.",
            {"word_searches": 2},
        ),
        ("P: I take a tablet. | D: What is it called? | P: Aspirin.", {}),
        ("D: Why? | P: The, the thing, the thing was full of stuff.", {"empty_words": 2}),
        ("D: When? | P: Oh, I don't know when it was. No idea.", {"dont_knows": 2}),
        ("D: Why? | P: I don't know if it matters, but I don't know him.", {}),
        (
            "P: When is my bus coming? | D: In about an hour, I should think, so we have plenty "
            "of time. | P: When does the bus come?",
            {"repeated_questions": 1},
        ),
        (
            "P: It hurts, you know? | D: I am sorry to hear that it hurts you. | P: Do you know?",
            {},
        ),
        ("D: How old are you? | Wife: He is eighty.", {"answered_by_others": 1}),
        ("D: How old is he? | Wife: He is eighty.", {}),
        ("D: How old are you? | Wife: Go on, love. | P: Eighty.", {}),
        (
            "D: Where? | P: We went to the... | Wife: Library. | P: Library, yes.",
            {"words_supplied": 1},
        ),
        ("D: When? | P: Couldn't say. | D: Where? | P: Don't recall.", {"dont_knows": 2}),
        ("D: Why? | P: Don't tell you much, these leaflets.", {}),
        ("D: Which? | P: It starts with an M. It'll come to me.", {"word_searches": 2}),
        ("D: How so? | P: It starts with a headache.", {}),
        ("D: Where? | P: At the, um, no, it's gone.", {"word_searches": 1}),
        ("D: How is the pain? | P: Oh, it's gone. I push and it won't come.", {}),
        (
            "D: What tablets are you on? | P: What do I take, love? | Wife: He takes aspirin.",
            {"answered_by_others": 1},
        ),
        (
            "D: How old are you? | P: Eighty odd. How old am I, Sue? | Wife: He is eighty-one.",
            {"answered_by_others": 1},
        ),
        ("D: What tablets are you on? | P: Aspirin. Are you cold? | Wife: I am a bit.", {}),
        (
            "D: Since when? | P: I don't know. Have we paid? | Wife: We have, love.",
            {"dont_knows": 1},
        ),
        (
            "D: Since when? | P: I don't know. Have we paid? | Wife: He fell last spring.",
            {"dont_knows": 1, "answered_by_others": 1},
        ),
        ("D: Do you sleep well? | P: Did you lock the door? | Wife: I locked it.", {}),
    ],
)
def test_signs(tmp_path, lines, counts):
    text = "\n".join(["D: Hello.", "P: Hello.", *lines.split(" | ")])
    analysis = clinic.analyze(write(tmp_path / "a.txt", text))
    assert {
        sign: n for sign in WORD_FINDING_SIGNS if (n := analysis.patient.measures[sign])
    } == counts
    assert all(
        not each.measures[sign] for each in analysis.speakers[:1] for sign in WORD_FINDING_SIGNS
    )


@pytest.mark.parametrize(
    ("case", "counts"),
    [
        ("answered_by_other", {}),
        ("anomia_no_signs", {"word_searches": 4, "dont_knows": 1}),
        ("one_dont_know", {"dont_knows": 1}),
    ],
)
def test_the_signs_in_whole_exchanges(case, counts):
    measures = clinic.analyze(CASES / "talk" / f"{case}.txt").patient.measures
    assert {sign: measures[sign] for sign in WORD_FINDING_SIGNS if measures[sign]} == counts


@pytest.mark.parametrize(
    ("tagged", "ideas", "content"),
    [
        ("the/DT old/JJ man/NN has/VBZ a/DT dog/NN", 2, 3),
        ("the/DT dog's/NNPOS bowl/NN", 1, 2),
        ("she/PRP is/VBZ not/RB going/VBG to/TO sing/VB", 3, 2),
        ("i'm/PRPVBP tired/JJ and/CC she's/PRPBES in/IN my/PRP$ bed/NN", 5, 2),
    ],
)
def test_propositions_and_content_words(tagged, ideas, content):
    pairs = [pair.split("/") for pair in tagged.split()]
    words = TaggedWords(*map(TextColumn.of, zip(*pairs, strict=True)), ENGLISH)
    assert count_propositions(words) == ideas
    assert count_content_words(words) == content

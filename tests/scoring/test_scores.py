"""Fluency and the Cookie Theft, on answers small enough to score by hand."""

from pathlib import Path

import pytest

import clinic
from clinic.languages import ENGLISH
from clinic.pipeline.corrections.editor import Editor
from clinic.scoring.animals import animal_named
from clinic.scoring.sections import Sections
from tests.builders import typed, write, write_csv

ANIMALS = "Name as many animals as you can in one minute."


def section(path, name):
    analysis = clinic.analyze(path)
    named = Editor(analysis).name_task(range(len(analysis.transcript.words)), name)
    return Sections.of(named.version).parts[0]


def task(tmp_path, name, *texts):
    turns = [(("Doctor", "Patient")[n % 2], text) for n, text in enumerate(texts)]
    return section(write(tmp_path / "a.txt", typed(turns)), name)


def marks(fluency):
    return " ".join(f"{each.text}:{each.mark[0]}" for each in fluency.answers)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Dogs, a dog, mice, mouse, wolves.", "dogs:c dog:r mice:c mouse:r wolves:c"),
        ("Killer whale, whale, guinea pigs, pig.", "killer whale:c whale:c guinea pigs:c pig:c"),
        ("Hippo, um, ele- elephant, hippopotamus.", "hippo:c elephant:c hippopotamus:r"),
        ("Cow. Did I say cow? Carrot. Oh dear. Ant.", "cow:c cow:n carrot:i ant:c"),
        ("Tiger shark, the one with the long neck, a big dog.", "tiger shark:c dog:c"),
        (
            "tiger shark polar bear table um horse fly",
            "tiger:c shark:c polar bear:c table:i horse:c fly:c",
        ),
    ],
)
def test_animals(tmp_path, said, expected):
    prompt = ANIMALS if "," in said or "?" in said else ANIMALS.rstrip(".")
    assert marks(task(tmp_path, "animals", prompt, said).fluency("Patient")) == expected


def test_the_list_knows_what_people_ordinarily_name():
    names = Path(__file__).with_name("named_animals.txt").read_text().splitlines()
    known = [bool(animal_named([*map(ENGLISH.normalise, name.split())])) for name in names]
    assert sum(known) >= 0.97 * len(known)
    assert not any(animal_named([word]) for word in "apple table egg man tree orange".split())


def test_each_letter_is_a_trial_of_its_own(tmp_path):
    fluency = task(
        tmp_path,
        "letter",
        "Give me words that begin with F, but no names.",
        "Fish, fishing, phone, fog, France, four. That's all.",
        "Now a new letter, S.",
        "Sun, sorry, sand, sun.",
    ).fluency("Patient")
    assert fluency.letters == "FS"
    assert marks(fluency) == "fish:c fishing:r phone:i fog:c france:i four:i sun:c sand:c sun:r"


def test_the_minute_runs_from_the_prompt_and_is_counted_by_quarters(tmp_path):
    rows = [("Doctor", n / 2, n / 2 + 0.5, word) for n, word in enumerate(ANIMALS.split())]
    said = {6: "Dog.", 19.9: "Cat.", 20: "Cow.", 55: "Dog.", 64: "Pig.", 66: "Hen."}
    rows += [("Patient", start, start + 0.1, word) for start, word in said.items()]
    path = write_csv(tmp_path / "a.csv", [("speaker", "start", "end", "word"), *rows])
    assert list(section(path, "animals").scores("Patient").values()) == [4, 1, 0, 2, 1, 0, 1]


def test_cookie_theft_units_and_their_synonyms(tmp_path):
    said = (
        "The lad is pinching biscuits and the stool is tipping. His sister wants one. Mum is "
        "drying a plate and hasn't noticed the sink overflowing."
    )
    picture = task(tmp_path, "picture", "What is happening?", said)
    assert set(picture.picture("Patient").mentions) == {
        *("boy", "girl", "woman", "cookie", "stool", "plate", "sink", "girl doing something"),
        *("boy taking or stealing", "boy or stool falling", "woman drying or washing dishes"),
        *("water overflowing", "woman unconcerned by the overflow"),
    }
    assert picture.scores("Patient")["picture_units_per_100_words"] == 100 * 13 / 25


def test_another_picture_gets_no_score_unless_it_is_named_so(tmp_path):
    prompt = "Tell me everything you see going on in this picture."
    said = "A boy is flying a kite by the water. A woman has a basket, a radio and a blanket."
    assert task(tmp_path, "picture", prompt, said).scores("Patient") == {}
    assert task(tmp_path, "Cookie Theft", prompt, said).scores("Patient")["picture_units"] == 3

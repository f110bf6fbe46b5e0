"""Invented cohorts of timed transcripts."""

import random

from tests.builders import word_table, write_csv

_VAGUE = ("um I don't know", "the, the thing is there", "uh I can't remember that", "some stuff")
_EXACT = (
    "my granddaughter studies chemistry",
    "we planted tomatoes on Saturday",
    "the library opens at nine",
    "I repaired the bicycle myself",
)


def turns_of(number):
    """Odd numbers are vague and disfluent."""
    chance, vagueness = random.Random(number), 0.75 if number % 2 else 0.15

    def answer(sentences):
        kinds = (_VAGUE if chance.random() < vagueness else _EXACT for _ in range(sentences))
        return " ".join(f"{chance.choice(kind)}." for kind in kinds)

    animals = "Dog. Cat. Horse. Cow. Pig. Sheep. Lion. Tiger. Bear. Fox. Hen. Goat.".split()
    return [
        ("Doctor", "How have you been since the last visit?"),
        ("Patient", answer(10 + number % 5)),
        ("Doctor", "Now name as many animals as you can in one minute."),
        (
            "Patient",
            " ".join(animals[: chance.randint(3, 6) if number % 2 else chance.randint(9, 12)]),
        ),
        ("Doctor", "Thank you, stop there. What did you do at the weekend?"),
        ("Patient", answer(12)),
    ]


def write_study(folder, people):
    """Returns the folder of transcripts and the label sheet."""
    rows = [("recording", "label", "mmse", "age", "sex")]
    for n in range(people):
        word_table(folder / "visits" / f"v{n}.csv", turns_of(n))
        mmse = (29, 20)[n % 2] - n % 3
        rows.append((f"v{n}", ("well", "case")[n % 2], mmse, 60 + n * 7 % 23, "FM"[n // 2 % 2]))
    return folder / "visits", write_csv(folder / "labels.csv", rows)

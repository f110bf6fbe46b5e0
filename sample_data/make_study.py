"""Makes the synthetic study: 24 visits to six doctors at three sites, none of whom exist.

    python sample_data/make_study.py

Each transcript has a row for each turn, with its times. The cases are given more fillers, repeats
and vague answers, slower replies and fewer animals, and their doctors hesitate more too.
"""

import random
from pathlib import Path

from clinic.formats.tables.writer import csv_rows
from clinic.system.files import write_files

SITES = {
    "York": ("Dr Quill", "Dr Marsh"),
    "Leeds": ("Dr Okafor", "Dr Lindgren"),
    "Hull": ("Dr Patel", "Dr Brennan"),
}
VISITS_PER_DOCTOR = 4
RELATIVES = ("Margaret", "Peter", "Susan", "David", "Helen", "Michael")
QUESTIONS = (
    "How have you been since the last visit?",
    "Can you tell me what you did at the weekend?",
    "And how are you managing with things at home?",
    "Is there anything else that has been worrying you?",
)
SENTENCES = (
    "We planted the tomatoes on Saturday.",
    "I walk to the library most mornings.",
    "The stairs are getting harder for me.",
    "I still do all of the cooking.",
    "We went to the market for some fish.",
    "My sleep has been a little better.",
    "I lost my keys twice last week.",
    "The neighbours came round for a cup of tea.",
    "I read the paper every day.",
    "We had a long drive to the coast.",
)
VAGUE = ("I can't remember the name.", "It was that thing, what do you call it.", "I don't know.")
ANIMALS = (
    "dog cat horse cow pig sheep goat lion tiger bear fox rabbit mouse zebra camel duck".split()
)
SECONDS_PER_WORD = 0.4


def say(sentence: str, hesitancy: float, chance: random.Random) -> str:
    """Put fillers and repeats into a sentence, each with this probability at every word."""
    said = []
    for word in sentence.split():
        if chance.random() < hesitancy:
            said.append(chance.choice(("um,", "uh,")))
        if word.isalpha() and chance.random() < hesitancy / 2:
            said.append(f"{word},")
        said.append(word)
    return " ".join(said)


def make_turns(*, is_case: bool, chance: random.Random) -> list[tuple[str, str]]:
    patient = chance.lognormvariate(0, 0.4) * (0.11 if is_case else 0.05)
    doctor = chance.lognormvariate(0, 0.4) * (0.09 if is_case else 0.04)
    answers = chance.sample(SENTENCES, 8) + chance.choices(VAGUE if is_case else SENTENCES, k=3)
    answers.append(f"My cousin {chance.choice(RELATIVES)} comes to see me.")
    chance.shuffle(answers)
    turns = []
    for number, question in enumerate(QUESTIONS):
        answer = " ".join(answers[3 * number : 3 * number + 3])
        turns += [
            ("Doctor", say(question, doctor, chance)),
            ("Patient", say(answer, patient, chance)),
        ]
    named = chance.sample(ANIMALS, chance.randint(6, 11) if is_case else chance.randint(10, 16))
    return [
        *turns,
        ("Doctor", "Now name as many animals as you can in one minute."),
        ("Patient", " ".join(f"{animal.capitalize()}." for animal in named)),
        ("Doctor", "Thank you, you can stop there."),
    ]


def make_transcript(*, is_case: bool, chance: random.Random) -> bytes:
    rows: list[tuple[str | float, ...]] = [("speaker", "start", "end", "text")]
    clock = 0.0
    for speaker, text in make_turns(is_case=is_case, chance=chance):
        start = clock + chance.uniform(0.2, 2.0 if is_case and speaker == "Patient" else 1.0)
        clock = start + SECONDS_PER_WORD * len(text.split())
        rows.append((speaker, round(start, 1), round(clock, 1), text))
    return csv_rows(rows)


def main() -> None:
    chance, transcripts = random.Random(0), dict[str, bytes]()
    sheet: list[tuple[str | int, ...]] = [
        (
            "recording",
            "patient",
            "date",
            "age",
            "sex",
            "education",
            "examiner",
            "site",
            "group",
            "MMSE",
        )
    ]
    for site, doctors in SITES.items():
        for doctor in doctors * VISITS_PER_DOCTOR:
            number = len(sheet)
            name, is_case = f"synthetic{number:02}", (number - 1) // len(doctors) % 2 == 1
            transcripts[f"{name}.csv"] = make_transcript(is_case=is_case, chance=chance)
            person = (
                chance.randint(62, 79),
                chance.choice(("female", "male")),
                chance.randint(9, 17),
            )
            group = (
                ("case", chance.randint(18, 26)) if is_case else ("control", chance.randint(26, 30))
            )
            sheet.append(
                (name, f"P{number:02}", f"2025-03-{number:02}", *person, doctor, site, *group)
            )
    folder = Path(__file__).with_name("synthetic_study")
    write_files(folder / "transcripts", transcripts)
    write_files(folder, {"visits.csv": csv_rows(sheet)})


if __name__ == "__main__":
    main()

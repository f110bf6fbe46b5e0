"""How many of real people's fluency answers are called errors, and agreement on synthetic visits.

python -m tests.benchmarks.fluency_lists DATA [--visits FOLDER] [--show PART]

The lists have no examiner's marks and hold some true errors, so each share is an upper bound.
"""

import argparse
import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from clinic.core.administrations import Administration, Answer, Mark, Test, TestKind
from clinic.core.transcript import Role, TaggedTranscript, Tags, Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.fluency import mark_fluency
from clinic.tagging.tagger import Tagger
from tests.scoring.marking.given import count_agreement
from tests.scoring.visits.loader import DEVELOPMENT, read_visits

Lists = Mapping[str, Sequence[str]]
"""Each person's answers."""


def read_lists(data: Path) -> dict[tuple[str, str], Lists]:
    """Return the lists by part and cue. Only every second of Nour's people is for development."""
    lists: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with (data / "fluency" / "nour2023.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for_development = sorted({row["id"] for row in rows})[::2]
    for row in rows:
        part = "Nour, development" if row["id"] in for_development else "Nour, test"
        lists[part, row["category"]][row["id"]].append(row["item"])
    with (data / "fluency" / "memnet.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            lists["memnet, test", "animals"][row["id"]].append(row["item"])
    return dict(lists)


def mark_lists(lists: Lists, cue: str) -> Iterator[Answer]:
    """Mark each list as if typed with a full stop after each answer, and without a time limit."""
    test = Test(TestKind.LETTER if len(cue) == 1 else TestKind.CATEGORY, cue)
    for person, answers in lists.items():
        words = tuple(Word(text, person) for answer in answers for text in f"{answer}.".split())
        transcript = TaggedTranscript.of(Transcript(words), [Tags()] * len(words))
        dialogue = Dialogue(transcript, {person: Role.PATIENT})
        given = Administration(test, range(len(words)))
        score = mark_fluency(dialogue, given, person, {}, is_recognised=False)
        assert score is not None
        yield from score.answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--visits", type=Path, default=DEVELOPMENT)
    parser.add_argument("--show", default="", help="list the uncredited answers of this part")
    arguments = parser.parse_args()

    for (part, cue), lists in sorted(read_lists(arguments.data).items()):
        answers = list(mark_lists(lists, cue))
        marks = Counter(answer.mark for answer in answers)
        total = sum(map(len, lists.values()))
        print(
            f"{part}, {cue}: {len(lists)} people, {total} answers; "
            f"errors {marks[Mark.INTRUSION]} ({marks[Mark.INTRUSION] / total:.2%}), "
            f"taken for talk {marks[Mark.NO_ANSWER]}, "
            f"in doubt {sum(answer.doubt is not None for answer in answers)}"
        )
        if arguments.show and arguments.show in part:
            shown = (a for a in answers if a.doubt or a.mark in (Mark.INTRUSION, Mark.NO_ANSWER))
            print("   ", ", ".join(f"{answer.text} ({answer.reason})" for answer in shown))

    for rules, counts in count_agreement(read_visits(arguments.visits), Tagger.load()).items():
        print(f"Synthetic visits, {rules} rules: {dict(counts)}")


if __name__ == "__main__":
    main()

"""Measure the marking of word lists, stories and pictures on synthetic, model-labelled visits.

python -m tests.scoring.recall.measure [-v]
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import clinic
from clinic.core.administrations import Administration, Mark, Test, TestKind
from clinic.core.transcript import Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.recall.pictures import known_picture, mark_picture
from clinic.scoring.recall.read_out import fill_word_lists
from clinic.scoring.recall.stories import mark_story
from clinic.scoring.recall.word_lists import mark_word_list
from tests.scoring.recall.synthetic_visits import FOLDER, read_synthetic_visits
from tests.scoring.visits.loader import PATIENT, ROLES, WRITERS, read_visits

HERE = Path(__file__).parent
MARKS = (Mark.CORRECT, Mark.REPEAT, Mark.INTRUSION)


def show(*values):
    if "-v" in sys.argv:
        print("   ", *values)


def give(tagger, test, turns):
    """Return the dialogue of these turns, and an administration that spans it."""
    words = [Word(text, speaker) for speaker, said in turns for text in said.split()]
    dialogue = Dialogue(tagger.tag_transcript(Transcript(tuple(words))), ROLES)
    return dialogue, Administration(test, range(len(words)))


def measure_word_lists(tagger):
    """Count the trials that are marked right, with the battery's list and with the one read out."""
    counts = Counter()
    for visit in read_visits(WRITERS[0]):
        given = [each for each in visit.tests if each.kind is TestKind.WORD_LIST]
        if not given:
            continue
        dialogue = visit.dialogue(tagger)
        stated = [Administration(each.test, visit.positions(each)) for each in given]
        bare = [replace(each, test=replace(each.test, items=())) for each in stated]
        found = fill_word_lists(dialogue, bare, PATIENT)
        for truth, administration, heard in zip(given, stated, found, strict=True):
            score = mark_word_list(dialogue, administration, PATIENT, {}, is_recognised=False)
            right = (truth.battery.correct, truth.battery.repeats, truth.battery.errors)
            ours = tuple(map(score.count, MARKS))
            counts["trials"] += 1
            counts["doubted"] += not score.is_trusted
            counts["correct right"] += ours[0] == right[0]
            counts["all three right"] += ours == right
            counts["list found"] += bool(heard.test.items)
            counts["list wrong"] += set(heard.test.items) not in (set(), set(truth.items))
            if ours != right or not score.is_trusted:
                show(visit.name, right, [(a.text, a.reason.value) for a in score.answers])
            if set(heard.test.items) != set(truth.items):
                show(visit.name, truth.cue, "list:", heard.test.items)
    return counts


def compare_units(counts, score, recalled):
    """Add a score's agreement with the names of the units that were really said."""
    ours = {answer.counts_as for answer in score.answers if answer.mark is Mark.CORRECT}
    counts["tests"] += 1
    counts["units"] += len(score.answers)
    counts["said"] += len(recalled)
    counts["missed"] += len(recalled - ours)
    counts["false"] += len(ours - recalled)
    counts["exact"] += len(ours) == len(recalled)
    counts["within one"] += abs(len(ours) - len(recalled)) <= 1
    counts["trusted"] += score.is_trusted
    counts["trusted and exact"] += score.is_trusted and len(ours) == len(recalled)
    false = [(a.counts_as, a.text) for a in score.answers if a.counts_as in ours - recalled]
    if ours != recalled:
        show("missed", sorted(recalled - ours), "false", false)


def read_pairs(name):
    lines = [line for line in (HERE / name).read_text("utf-8").splitlines() if line[0] != "#"]
    return list(zip(lines[::2], lines[1::2], strict=True))


def measure_stories(tagger, name):
    counts = Counter()
    for labels, said in read_pairs(name):
        units = labels.split(" / ")
        test = Test(TestKind.STORY, "delayed", items=tuple(unit[1:] for unit in units))
        score = mark_story(*give(tagger, test, [(PATIENT, said)]), PATIENT, {})
        compare_units(counts, score, {unit[1:] for unit in units if unit[0] == "+"})
    return counts


def measure_stories_in_visits(tagger):
    counts = Counter()
    for visit in read_visits(WRITERS[0]):
        for given in (each for each in visit.tests if each.kind is TestKind.STORY):
            administration = Administration(given.test, visit.positions(given))
            score = mark_story(visit.dialogue(tagger), administration, PATIENT, {})
            counts[f"off by {score.count(Mark.CORRECT) - given.battery.correct:+}"] += 1
    return counts


def measure_pictures(tagger, name):
    counts = Counter()
    for labels, said in read_pairs(name):
        test = Test(TestKind.PICTURE, "cookie theft")
        score = mark_picture(*give(tagger, test, [(PATIENT, said)]), PATIENT, {})
        compare_units(counts, score, set(labels.split(" / ")) - {"-"})
    return counts


def measure_knowing_the_picture(tagger):
    """Count the descriptions that are taken for the Cookie Theft, by what they really are of."""
    counts = Counter()
    for path in FOLDER.glob("*.txt"):
        for visit in read_synthetic_visits(path):
            for stretch in (each for each in visit.stretches if each.kind == "picture"):
                turns = visit.turns[stretch.first : stretch.stop]
                picture = known_picture(*give(tagger, Test(TestKind.PICTURE), turns), PATIENT)
                truth = "cookie" if "cookie" in stretch.details else "other"
                counts[truth] += 1
                counts[f"{truth} taken"] += picture is not None
                if picture and truth == "other":
                    show(turns)
    return counts


if __name__ == "__main__":
    tagger = clinic.Tagger.load()
    print("Word lists", dict(measure_word_lists(tagger)))
    print("Stories in visits", dict(measure_stories_in_visits(tagger)))
    for path in sorted(HERE.glob("stories_*.txt")):
        print(path.stem, dict(measure_stories(tagger, path.name)))
    for path in sorted(HERE.glob("pictures_*.txt")):
        print(path.stem, dict(measure_pictures(tagger, path.name)))
    print("Which picture", dict(measure_knowing_the_picture(tagger)))

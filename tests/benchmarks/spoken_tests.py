"""Find and score the tests in synthetic visits, and print the totals beside their examiner's.

    python -m tests.benchmarks.spoken_tests FOLDER
    python -m tests.benchmarks.spoken_tests WRITERS_FOLDER --model MODEL_FOLDER

tests/scoring/visits/README.md has the folder's format. `--model` names another instruction model,
such as one that was trained without this writer. Only totals are printed,
so that a test set stays unseen.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from clinic.core.administrations import Administration, Mark, TestKind
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.finding.model import load_model
from clinic.scoring.finding.neighbours import Proposal
from clinic.scoring.finding.proposal import propose_administrations
from clinic.scoring.marking.categories import category_named
from clinic.scoring.marking.fluency import mark_fluency
from clinic.tagging.tagger import Tagger
from tests.scoring.visits.loader import PATIENT, Counts, GivenTest, ScoredVisit, read_visits

FLUENCY = (TestKind.CATEGORY, TestKind.LETTER)
TOTALS = {
    "tests": "Tests given",
    "found": "  found with the right kind and cue",
    "invented": "Sure proposals of a scored test that was not given",
    "invented_other": "Sure proposals of an unscored test where none was given",
    "questions": "Unsure proposals",
    "fluency": "Fluency tests given",
    "fluency_found": "  found with the right kind and cue",
    "fluency_sure": "  found and sure",
    "scores": "Fluency scores given",
    "wrong": "  with the wrong number correct, or for no such test",
    "wrong_by_two": "  wrong by two or more",
    "wrong_details": "  right, but with the wrong repeats or errors",
}


def is_same_test(given: GivenTest, found: Administration) -> bool:
    """Say whether two tests have one kind and cue. Pictures' and other tests' cues are ignored."""
    if given.kind is not found.test.kind:
        return False
    cues = [given.cue, found.test.cue]
    if given.kind is TestKind.CATEGORY:
        cues = [category_named(cue) or cue.casefold().replace("'", "") for cue in cues]
    return given.kind in (TestKind.PICTURE, TestKind.OTHER) or cues[0] == cues[1]


def count_shared_words(visit: ScoredVisit, given: GivenTest, found: Administration) -> int:
    """Count the patient's words that two tests share, or else the examiner's if there are none."""
    own = visit.positions(given)
    telling = [i for i in own if visit.words[i].speaker == PATIENT] or own
    return sum(position in found.positions for position in telling)


def tally_score(dialogue: Dialogue, found: Administration, right: Counts | None) -> Counter[str]:
    score = mark_fluency(dialogue, found, PATIENT, {}, is_recognised=False)
    if score is None or not score.is_trusted:
        return Counter()
    if right is None:
        return Counter(scores=1, wrong=1, wrong_by_two=1)
    miss = abs(score.count(Mark.CORRECT) - right.correct)
    details = score.count(Mark.REPEAT), score.count(Mark.INTRUSION)
    return Counter(
        scores=1,
        wrong=miss > 0,
        wrong_by_two=miss > 1,
        wrong_details=not miss and details != (right.repeats, right.errors),
    )


def match_tests(visit: ScoredVisit, proposals: Sequence[Proposal]) -> dict[int, GivenTest]:
    """Return, by a proposal's number, the given test that it is. None is matched twice."""
    matches: dict[int, GivenTest] = {}
    for given in visit.tests:
        shared = {
            number: count_shared_words(visit, given, proposal.administration)
            for number, proposal in enumerate(proposals)
            if number not in matches and is_same_test(given, proposal.administration)
        }
        if any(shared.values()):
            matches[max(shared, key=shared.__getitem__)] = given
    return matches


def tally_visit(
    visit: ScoredVisit, dialogue: Dialogue, proposals: Sequence[Proposal], *, has_battery: bool
) -> Counter[str]:
    matches = match_tests(visit, proposals)
    fluency = sum(given.kind in FLUENCY for given in visit.tests)
    totals = Counter(tests=len(visit.tests), fluency=fluency, found=len(matches))
    for number, proposal in enumerate(proposals):
        found, given = proposal.administration, matches.get(number)
        is_fluency = found.test.kind in FLUENCY
        totals["fluency_found"] += is_fluency and given is not None
        if not proposal.is_sure:
            totals["questions"] += 1
            continue
        if given is None and found.test.kind is TestKind.OTHER:
            is_in_a_test = any(count_shared_words(visit, each, found) for each in visit.tests)
            totals["invented_other"] += not is_in_a_test
        elif given is None:
            totals["invented"] += 1
        if is_fluency:
            totals["fluency_sure"] += given is not None
            right = (given.battery if has_battery else given.default) if given else None
            totals.update(tally_score(dialogue, found, right))
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description="Find and score the tests in synthetic visits.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    tagger, model = Tagger.load(), load_model(arguments.model) if arguments.model else None
    totals = {False: Counter[str](), True: Counter[str]()}
    for visit in read_visits(arguments.folder):
        dialogue = visit.dialogue(tagger)
        for has_battery, own in totals.items():
            battery = visit.battery if has_battery else ()
            proposals = propose_administrations(dialogue, battery, model=model)
            own.update(tally_visit(visit, dialogue, proposals, has_battery=has_battery))
    print(f"{'':58}{'No battery':>12}{'Battery':>12}")
    for name, label in TOTALS.items():
        print(f"{label:58}{totals[False][name]:12}{totals[True][name]:12}")


if __name__ == "__main__":
    main()

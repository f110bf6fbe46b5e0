"""Release 0.2.0's scorer, for the scores that its users confirmed or marked. Never improve it.

That release stored no scores, so running its rules is the only way to keep them the same. Nothing
but `clinic.pipeline.released_tasks` uses this package.
"""

import re
from collections.abc import Mapping, Sequence

from clinic.core.administrations import Answer, Mark, Reason, Score, Test, TestKind
from clinic.core.battery import SUM_SIGN
from clinic.core.given_tests import ANIMALS
from clinic.core.scores import RELEASED_RULES
from clinic.core.tasks import TaskKind
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.scoring.release_0_2_0.fluency import SECONDS, ReleasedAnswer, score_fluency
from clinic.scoring.release_0_2_0.picture import UNIT_COUNT, score_picture

_NAMES = {  # The first that fits counts.
    TaskKind.ANIMALS: r"animal",
    TaskKind.LETTER: r"letter|phonemic|\bfas\b|cowat",
    TaskKind.PICTURE: r"picture|cookie|picnic|^cat\b|rockwell|umbrella|window|flood",
    TaskKind.OTHER_TEST: r"other test|mmse|moca|\bace\b|serial|digit|orientation|naming|\bbnt\b|"
    r"repetition|word list|counting|spelling|reading",
    TaskKind.RECALL: r"recall|story|retell|cinderella|logical memory",
    TaskKind.CONVERSATION: r"conversation|history|interview|chat|small talk",
}


def kind_named(name: str) -> TaskKind | None:
    """Return the kind of task that the release took a name for, if any."""
    plain = name.casefold().replace("_", " ")
    return next((kind for kind, pattern in _NAMES.items() if re.search(pattern, plain)), None)


def score_as_released(
    dialogue: Dialogue,
    sentences: Sequence[Sentence],
    kind: TaskKind,
    name: str,
    patient: str,
    users_marks: Mapping[int, Mark],
) -> tuple[Test, Score] | None:
    """Return a task's test and score, or None if the release gave it no score."""
    if kind is TaskKind.PICTURE:
        picture = score_picture(dialogue, sentences, name, patient)
        if picture is None:
            return None
        answers = [
            Answer(own, _quote(dialogue, own), Mark.CORRECT, Reason.VALID, counts_as=unit)
            for unit, own in picture.mentions.items()
        ]
        answers += [
            Answer((), "", Mark.NO_ANSWER, Reason.NOT_RECALLED, counts_as=unit)
            for unit in picture.missed
        ]
        score = Score(answers, RELEASED_RULES, {"possible": UNIT_COUNT})
        return Test(TestKind.PICTURE, "cookie theft"), score
    if kind not in (TaskKind.ANIMALS, TaskKind.LETTER):
        return None
    fluency = score_fluency(dialogue, sentences, kind, patient, users_marks)
    test = Test(TestKind.CATEGORY, ANIMALS, seconds=SECONDS, rules=RELEASED_RULES)
    if kind is TaskKind.LETTER:
        # The release gave several letters one score, so such a cue is as "F+A+S".
        test = Test(
            TestKind.LETTER, SUM_SIGN.join(fluency.letters), seconds=SECONDS, rules=RELEASED_RULES
        )
    answers = [
        Answer(each.positions, each.text, each.mark, _reason_of(each, kind), each.seconds)
        for each in fluency.answers
    ]
    quarters = enumerate(fluency.by_quarter(Mark.CORRECT) or (), 1)
    return test, Score(
        answers, RELEASED_RULES, {f"correct_quarter_{n}": count for n, count in quarters}
    )


def _quote(dialogue: Dialogue, positions: Sequence[int]) -> str:
    transcript = dialogue.transcript
    return " ".join(transcript.language.normalise(transcript.words[i].text) for i in positions)


def _reason_of(answer: ReleasedAnswer, kind: TaskKind) -> Reason:
    if answer.by_person:
        return Reason.BY_PERSON
    if answer.mark is Mark.NO_ANSWER:
        return Reason.LATE if answer.is_late else Reason.MENTIONED
    if answer.mark is Mark.INTRUSION:
        return Reason.NOT_IN_CATEGORY if kind is TaskKind.ANIMALS else Reason.BREAKS_A_RULE
    return Reason.VALID if answer.mark is Mark.CORRECT else Reason.SAID_BEFORE

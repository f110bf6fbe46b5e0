"""The columns of scores.csv and answers.csv, and the cells of their rows."""

from collections.abc import Iterator

from clinic.core.analysis import Analysis
from clinic.core.score_wording import DETAILS
from clinic.core.scores import NoPercentile, Percentile, ScoredTest
from clinic.exports.rows import FEATURE_COLUMNS
from clinic.formats.tables.cells import Cell
from clinic.measures.row import Cells

_FROM_FEATURES = ("patient", "visit", "age", "sex", "education", "examiner", "language")
SCORE_COLUMNS = {
    "recording": FEATURE_COLUMNS["recording"],
    "number": "The test's order in the visit, from 1.",
    "test": "category, letter, word_list, story, picture or other.",
    "cue": "What was asked for, such as animals, F, trial 2 or cookie theft.",
    "correct": "The score. Empty if there is none; `no_score` then says why.",
    "repeats": "Answers that had been given already.",
    "errors": "Answers that don't fit, or that break a rule.",
    "rules": "The rule set that marked it, or typed for a score that a person typed in.",
    "confirmed": "1 if a person has confirmed or typed the score, else 0.",
    "percentile": "From 1 to 99, among people like the patient. Low is poor.",
    "norms": "The name of the norms that the percentile comes from.",
    "z": "The score's distance from the norms' mean, in standard deviations.",
    "no_percentile": "Why a score has no percentile, such as age_missing.",
    "no_score": "roles_in_doubt, test_in_doubt, doubted (check its answers) or not_marked.",
    "doubts": "What has to be checked in a doubted score.",
    "standing": "stated by a person, proposed by clinic, or open if the kind or cue is unsure.",
    "probability": "The chance that a proposed or open test is of this kind and cue.",
    "name": "What the battery calls the test.",
    "time_limit": "Seconds.",
    "start": "Seconds, of the instruction's first word. Empty without times.",
    "end": "Seconds, of the test's last word.",
    "clock_start": "Seconds, at which the test's clock started.",
    **DETAILS,
    "sum_of": "The cues of the tests that this one is added up with, such as F+A+S.",
    "sum_correct": "That sum. It stands in the row of each of its tests.",
    "sum_percentile": "The sum's percentile.",
    "sum_norms": "The name of the sum's norms.",
    **{name: FEATURE_COLUMNS[name] for name in _FROM_FEATURES},
}
ANSWER_COLUMNS = {
    "recording": FEATURE_COLUMNS["recording"],
    "number": "The test's `number` in scores.csv.",
    "answer": "What the patient said. Empty for a unit of a story or a picture that was not said.",
    "start": "Seconds in the recording. Empty without word times.",
    "mark": "correct, repeat, intrusion (an error), or no_answer for what is not counted.",
    "reason": "Why it has that mark, such as valid, said_before, name, supplied or late.",
    "counts_as": "The member, list word or unit that it was taken for.",
    "seconds": "From the start of the test's clock.",
    "doubt": "Why its mark has to be checked, if it has.",
}


def score_rows(analysis: Analysis) -> Iterator[Cells]:
    """Yield an analysis's rows of scores.csv."""
    shared = {"language": analysis.version.speech.language.code, **analysis.visit.cells()}
    for score in analysis.scores:
        yield {
            "recording": analysis.recording,
            "number": score.number,
            "test": score.test.kind.value,
            "cue": score.test.cue,
            "correct": score.correct,
            "repeats": score.repeats,
            "errors": score.errors,
            "rules": score.rules,
            "confirmed": int(score.is_confirmed),
            **_percentile_cells(score.percentile, score.no_percentile),
            "no_score": score.no_score and score.no_score.value,
            "doubts": "; ".join(score.doubts),
            "standing": score.standing.value,
            "probability": score.probability,
            "name": score.test.name,
            "time_limit": score.test.seconds,
            "start": score.start,
            "end": score.end,
            "clock_start": score.clock_start,
            **score.details,
            **_sum_cells(analysis, score),
            **shared,
        }


def answer_rows(analysis: Analysis) -> Iterator[Cells]:
    """Yield an analysis's rows of answers.csv."""
    words = analysis.version.speech.words
    for score in analysis.scores:
        for answer in score.answers:
            yield {
                "recording": analysis.recording,
                "number": score.number,
                "answer": answer.text,
                "start": words[answer.positions[0]].start if answer.positions else None,
                "mark": answer.mark.value,
                "reason": answer.reason.value,
                "counts_as": answer.counts_as,
                "seconds": answer.seconds,
                "doubt": answer.doubt and answer.doubt.value,
            }


def _percentile_cells(found: Percentile | None, reason: NoPercentile | None) -> dict[str, Cell]:
    if found is None:
        return {"no_percentile": reason and reason.value}
    return {"percentile": round(found.value, 1), "norms": found.norms, "z": round(found.z, 2)}


def _sum_cells(analysis: Analysis, score: ScoredTest) -> dict[str, Cell]:
    for total in analysis.totals:
        if score.number in total.numbers:
            cells = _percentile_cells(total.percentile, total.no_percentile)
            return {
                "sum_of": total.test.cue,
                "sum_correct": total.correct,
                "sum_percentile": cells.get("percentile"),
                "sum_norms": cells.get("norms"),
            }
    return {}

"""Fits the shipped reference groups and the thresholds of change, and prints their card's figures.

python models/reference/make.py DATA_DIR
"""

import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpora import Row, cabnc, counted, patients_part, primock, switchboard

import clinic
from clinic.core.analysis import Analysis
from clinic.core.screens import Adjustment, Makeup, Verdict
from clinic.corpora.recordings import read_reference
from clinic.files import DEFAULT_TAGGER, TAGGERS, write_files
from clinic.measures.conversation import Conversation
from clinic.measures.sample import Sample
from clinic.screening import change
from clinic.screening.features import RECOGNISED, TYPED
from clinic.screening.norms import fit_adjustment
from clinic.screening.reference import MIN_WORDS, Reference, shipped_folder
from clinic.screening.subject import COUNTS, SIGNS, Subject
from clinic.stages import tagger_component
from clinic.tagging.tagger import Tagger
from clinic.writers.table import csv_rows

NAME = "Switchboard callers and PriMock57 patients"
DESCRIPTION = (
    "{} sides of US telephone calls and {} acted patients in UK GP consultations; word-finding is "
    "compared with the latter alone. They were mostly under 60, and none was assessed clinically."
)
OWN_SIGNS = SIGNS[:4]  # The others need a companion, and these consultations have none.
AGES, OLDER = (20, 75), 60  # Few in CABNC are older than 75, so the effect goes no further.
FOLDS = 5
# Nasreen et al. 2021, Table 5: the patients' mean rate with Alzheimer's disease over that without.
STUDY_RATIOS = {
    "edit_terms": 29 / 17,
    "repeats": 27 / 11,
    "substitutions": 12 / 8,
    "deletes": 5 / 3,
}
FULLEST_INTERVIEW = "MSK0001"  # The others' typists left out most fillers, and many repeats.
# A rarer count's factor can't be measured. It is taken for 1, with about the others' spread.
MIN_EVENTS, USUAL_SPREAD = 20, 0.2


def flagged(pairs: Iterable[tuple[Reference, Row]]) -> str:
    verdicts = [reference.screen(row).verdict for reference, row in pairs]
    assessed = len(verdicts) - verdicts.count(Verdict.NOT_ASSESSED)
    count = verdicts.count(Verdict.ELEVATED)
    return f"{count} of {assessed} ({count / assessed:.1%})"


def totals(analysis: Analysis) -> Row:
    names = ("words", *COUNTS, *OWN_SIGNS)
    return {name: sum(each.measures[name] for each in analysis.speakers) for name in names}


def both_ways(data: Path) -> dict[str, tuple[Row, Row]]:
    """The counts of each interview and of the AMI meeting, as typed and as recognised."""
    pairs = {}
    for path in sorted(data.glob("interviews/*.txt")):
        (sound,) = set(path.parent.glob(f"{path.stem}.*")) - {path}
        pairs[path.stem] = totals(clinic.analyze(path)), totals(clinic.analyze(sound))
    (sound,) = data.glob("ami/ES2002a*.flac")
    with tempfile.TemporaryDirectory() as folder:
        rows = [(w.speaker, w.start, w.end, w.text) for w in read_reference(sound).words]
        table = Path(folder, "ami.csv")
        table.write_bytes(csv_rows([("speaker", "start", "end", "word"), *rows]))
        pairs["AMI"] = totals(clinic.analyze(table)), totals(clinic.analyze(sound))
    return pairs


def recognition_factors(pairs: dict[str, tuple[Row, Row]]) -> dict[str, tuple[float, float]]:
    """For each count, the recognised rate over the typed one, and that factor's spread."""

    def ratio(name: str, own: Iterable[tuple[Row, Row]]) -> float:
        typed, recognised = (
            sum(row[name] for row in rows) / sum(row["words"] for row in rows)
            for rows in zip(*own, strict=True)
        )
        return round(recognised / typed, 2)

    verbatim, factors = [pairs[FULLEST_INTERVIEW], pairs["AMI"]], {}
    for name in (*COUNTS, *OWN_SIGNS):
        factors[name] = 1.0, USUAL_SPREAD
        counts = np.array([[row[name] for row in pair] for pair in verbatim]).sum(axis=0)
        if counts.min() >= MIN_EVENTS:
            each = [ratio(name, [pair]) for pair in verbatim]
            # The two recordings' disagreement, or the error of counting if that is greater.
            spread = max(np.std(each, ddof=1) / np.mean(each), np.sqrt((1 / counts).sum()))
            factors[name] = ratio(name, verbatim), round(float(spread), 2)
            interviews = ratio(name, (pair for key, pair in pairs.items() if key != "AMI"))
            print(f"{name}: {interviews} in all six interviews; {each} in the verbatim two")
    return factors


def steadiness(halves: Sequence[tuple[Row, Row]]) -> change.Steadiness:
    """By the method of moments: all that halves differ by beyond the error of counting."""
    spread = {}
    for name in change.JUDGED:
        counts, words = (
            np.array([[r[k] for r in pair] for pair in halves]) for k in (name, "words")
        )
        rate = counts.sum(axis=1) / words.sum(axis=1)
        excess = np.square(np.diff(counts / words)[:, 0]) - rate * (1 / words).sum(axis=1)
        spread[name] = round(float(np.sqrt(max(excess.sum(), 0) / (2 * rate**2).sum())), 3)
    # A rare count is too rare to show its spread, and is no steadier than repairs are.
    return change.Steadiness({name: max(own, spread["repairs"]) for name, own in spread.items()})


def fit_change(consultations: Sequence[Analysis]) -> None:
    halves = []
    for analysis in consultations:
        middle = len(analysis.transcript.streams[analysis.patient.name]) // 2
        parts = patients_part(analysis, 0, middle), patients_part(analysis, middle, None)
        halves.append(tuple(counted(part, change.JUDGED) for part in parts))
    called = []
    for number, (first, second) in enumerate(halves):
        others = steadiness(halves[:number] + halves[number + 1 :])
        called.append(
            [
                abs(100 * (first[name] / first["words"] - second[name] / second["words"]))
                > others.threshold(name, first, second)
                for name in change.JUDGED
            ]
        )
    fitted = steadiness(halves)
    write_files(change.SHIPPED.parent, {change.SHIPPED.name: change.FORMAT.encode(fitted)})
    print(fitted, f"Halves called a change, each left out in turn: {np.sum(called, axis=0)}")
    print(f"In any measure: {np.any(called, axis=1).sum()} of {len(called)}")


def check_older_speakers(everyday: Sequence[Row]) -> None:
    pairs = []
    for fold in range(FOLDS):
        others = [row for number, row in enumerate(everyday) if number % FOLDS != fold]
        reference = Reference.fit([others], "CABNC", "")
        pairs += [(reference, row) for row in everyday[fold::FOLDS] if row["age"] >= OLDER]
    print(
        f"A group of {len(everyday)} from CABNC flags, of its held-out older speakers:",
        flagged(pairs),
    )


def fit_group(
    tagger: str, sides: list[Row], consultations: list[Analysis], adjustments: dict[str, Adjustment]
) -> None:
    callers = [side for side in sides if not side["is_test"] and side["words"] >= MIN_WORDS]
    patients = [
        counted(
            Sample(Conversation.of(a.transcript, a.roles), a.patient.name), (*COUNTS, *OWN_SIGNS)
        )
        for a in consultations
    ]
    makeup = replace(
        makeup_of(callers), sources=(TYPED, RECOGNISED), counter=tagger_component(tagger).checksum
    )
    description = DESCRIPTION.format(len(callers), len(patients))

    def fit(without: Row | None = None) -> Reference:
        groups = [callers, [each for each in patients if each is not without]]
        return Reference.fit(groups, NAME, description, makeup=makeup, adjustments=adjustments)

    reference, test = fit(), [side for side in sides if side["is_test"]]
    reference.save(shipped_folder(tagger))
    print(tagger, makeup, description)
    print("Switchboard test sides:", flagged((reference, side) for side in test))
    print("Their first 200 words:", flagged((reference, side["opening"]) for side in test))
    print("PriMock57 patients, left out in turn:", flagged((fit(p), p) for p in patients))
    random, rows = np.random.default_rng(0), [s for s in test if s["words"] >= MIN_WORDS] * 10
    for words in (200, 1000):
        simulated = [
            row
            | {
                n: random.poisson(r * words * row[n] / row["words"])
                for n, r in STUDY_RATIOS.items()
            }
            | {"words": words}
            for row in rows
        ]
        print(f"At the study's ratios, {words} words:", flagged((reference, r) for r in simulated))


def makeup_of(rows: Sequence[Row]) -> Makeup:
    age = round(float(np.mean([row["age"] for row in rows])), 1)
    male_share = round(float(np.mean([row["sex"] == "male" for row in rows])), 3)
    return Makeup(ages=(AGES[0], age, AGES[1]), male_share=male_share)


def adjustments_from(
    everyday: list[Row], callers: list[Row], recognition: dict[str, tuple[float, float]]
) -> dict[str, Adjustment]:
    """Age from within CABNC, sex from Switchboard, and recognition from the interviews."""
    adjustments = {name: Adjustment(1, 1, *recognition[name]) for name in recognition}
    for name in COUNTS:
        by_age, by_sex = (
            fit_adjustment(name, list(map(Subject, rows)), makeup_of(rows))
            for rows in (everyday, callers)
        )
        adjustments[name] = Adjustment(
            by_age.per_decade, by_sex.male_over_female, *recognition[name]
        )
    for name, adjustment in adjustments.items():
        print(name, adjustment)
    return adjustments


def main(data: Path) -> None:
    sides = {name: list(switchboard(data / "switchboard", Tagger.load(name))) for name in TAGGERS}
    consultations = {name: list(primock(data / "primock57.tar.xz", name)) for name in TAGGERS}
    everyday = list(cabnc(data / "cabnc.tar.xz", Tagger.load()))
    callers = [s for s in sides[DEFAULT_TAGGER] if not s["is_test"] and s["words"] >= MIN_WORDS]
    adjustments = adjustments_from(everyday, callers, recognition_factors(both_ways(data)))
    for name in TAGGERS:
        fit_group(name, sides[name], consultations[name], adjustments)
    check_older_speakers(everyday)
    fit_change(consultations[DEFAULT_TAGGER])


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Fit the shipped reference groups, and print their card's figures.

python -m models.reference.make DATA_DIR [--recognise CACHE_DIR]

The factors for recognised speech are those already shipped, unless --recognise is given. Its folder
keeps the recognised words, so that another tagger needs no new recognition.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import clinic
from clinic.core.analysis import Analysis
from clinic.core.method import Source
from clinic.core.options import DEFAULT_TAGGER, TAGGERS
from clinic.core.reference import COUNTS, Adjustment, Makeup, Reference, shipped_folder
from clinic.core.screens import Verdict
from clinic.measures.conversation import Conversation
from clinic.measures.row import FeatureRow
from clinic.measures.sample import Sample
from clinic.pipeline.models import tagger_component
from clinic.screening.controls import fit_reference, with_word_finding_threshold
from clinic.screening.counts import REVISED, screened_count
from clinic.screening.norms import fit_adjustment, fit_norm
from clinic.screening.screen import MIN_WORDS, screen_speaker, word_finding_score
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.recordings import read_reference
from models.recognised import recognise_once, write_word_table
from models.reference.corpora import Counts, cabnc, counted, patients_name, primock, switchboard
from models.reference.talk import (
    COMPARED_SIGNS,
    LENGTHS,
    OLDER,
    WHOLE,
    Talk,
    is_held_out,
    older_cabnc_talk,
    sign_rows,
    switchboard_talk,
)

NAME = "Switchboard callers and PriMock57 patients"
DESCRIPTION = (
    "For disfluency, {} sides of US telephone calls and {} acted patients in UK GP consultations, "
    "mostly under 60. For word-finding, {} such callers and patients, and Britons of 60 and over "
    "in everyday talk (CABNC). None was assessed clinically."
)
AGES = (20, 75)  # Few in CABNC are older than 75, so the effect goes no further.
FOLDS = 5
ADJUSTED = (*COUNTS, REVISED, *COMPARED_SIGNS)
FULLEST_INTERVIEW = "MSK0001"  # The others' typists left out most fillers, and many repeats.
# A rarer count's factor can't be measured. It is taken for 1, with about the others' spread.
MIN_EVENTS, USUAL_SPREAD = 20, 0.2


def parse_rows(rows: Iterable[Counts]) -> list[FeatureRow]:
    return [FeatureRow.parse(row) for row in rows]


def flagged(pairs: Iterable[tuple[Reference, Counts]]) -> str:
    """Say how many of these speakers are elevated against the group beside them."""
    verdicts = [
        screen_speaker(FeatureRow.parse(row), reference).verdict for reference, row in pairs
    ]
    assessed = len(verdicts) - verdicts.count(Verdict.NOT_ASSESSED)
    count = verdicts.count(Verdict.ELEVATED)
    return f"{count} of {assessed} ({count / assessed:.1%})"


def totals(analysis: Analysis) -> Counts:
    speakers = [FeatureRow(measures=each.measures) for each in analysis.speakers]
    return {
        name: sum(screened_count(each, name) or 0 for each in speakers)
        for name in ("words", *ADJUSTED)
    }


def both_ways(data: Path, cache: Path) -> dict[str, tuple[Counts, Counts]]:
    """Count each interview and the AMI meeting, as typed and as recognised."""

    def count(typed: Path, sound: Path) -> tuple[Counts, Counts]:
        return totals(clinic.analyze(typed)), totals(clinic.analyze(recognise_once(sound, cache)))

    pairs = {}
    for path in sorted(data.glob("interviews/*.txt")):
        (sound,) = set(path.parent.glob(f"{path.stem}.*")) - {path}
        pairs[path.stem] = count(path, sound)
    (sound,) = data.glob("ami/ES2002a*.flac")
    with tempfile.TemporaryDirectory() as folder:
        table = write_word_table(read_reference(sound).words, Path(folder, "ami.csv"))
        pairs["AMI"] = count(table, sound)
    return pairs


def recognition_factors(pairs: dict[str, tuple[Counts, Counts]]) -> dict[str, tuple[float, float]]:
    """Estimate each count's recognised rate over its typed one, and that factor's spread."""

    def ratio(name: str, own: Iterable[tuple[Counts, Counts]]) -> float:
        typed, recognised = (
            sum(row[name] for row in rows) / sum(row["words"] for row in rows)
            for rows in zip(*own, strict=True)
        )
        return round(recognised / typed, 2)

    verbatim, factors = [pairs[FULLEST_INTERVIEW], pairs["AMI"]], {}
    for name in ADJUSTED:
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


def check_older_speakers(everyday: Sequence[Counts]) -> None:
    pairs = []
    for fold in range(FOLDS):
        others = [row for number, row in enumerate(everyday) if number % FOLDS != fold]
        reference = fit_reference([parse_rows(others)], "CABNC", "")
        pairs += [(reference, row) for row in everyday[fold::FOLDS] if row["age"] >= OLDER]
    print(
        f"A group of {len(everyday)} from CABNC flags, of its held-out older speakers:",
        flagged(pairs),
    )


def with_word_finding(
    reference: Reference, corpora: Iterable[Sequence[Counts]], adjustments: Mapping[str, Adjustment]
) -> Reference:
    """Add the signs' norms and their threshold. Corpora weigh alike, as do each one's people."""
    speakers, weights, groups = list[FeatureRow](), list[float](), list[list[FeatureRow]]()
    for rows in corpora:
        wholes = [row for row in rows if row["length"] == WHOLE]
        samples = Counter(row["person"] for row in wholes)
        speakers += parse_rows(wholes)
        weights += [1 / len(samples) / samples[row["person"]] for row in wholes]
        # The threshold has to hold for short samples and for long ones.
        groups += [parse_rows(row for row in rows if row["length"] == n) for n in LENGTHS]
    norms = {
        name: fit_norm(name, speakers, np.array(weights), reference.makeup, adjustments[name])
        for name in COMPARED_SIGNS
    }
    return with_word_finding_threshold(replace(reference, norms=reference.norms | norms), groups)


def check_word_finding(reference: Reference, corpora: Mapping[str, Sequence[Counts]]) -> None:
    """Print how many samples of each length are above the threshold."""
    threshold = reference.word_finding_threshold or 0
    for name, rows in corpora.items():
        print(f"{name}, {len({row['person'] for row in rows})} people")
        for length in LENGTHS:
            scores = [
                word_finding_score(FeatureRow.parse(r), reference)
                for r in rows
                if r["length"] == length
            ]
            elevated = sum(score > threshold for score in scores)
            print(f"  {length}: {elevated} of {len(scores)}")


def fit_group(
    tagger: str,
    sides: list[Counts],
    patients: list[Counts],
    signs: Mapping[str, Sequence[Counts]],
    adjustments: dict[str, Adjustment],
) -> None:
    """Fit and save one tagger's group. `signs` has each corpus's rows for word-finding."""
    callers = [side for side in sides if not side["is_test"] and side["words"] >= MIN_WORDS]
    makeup = replace(
        makeup_of(callers),
        sources=(Source.TYPED, Source.RECOGNISED),
        counter=tagger_component(tagger).checksum,
    )
    fitted = [[row for row in rows if not is_held_out(row["person"])] for rows in signs.values()]
    people = sum(len({row["person"] for row in rows}) for rows in fitted)
    description = DESCRIPTION.format(len(callers), len(patients), people)

    def fit(without: Counts | None = None) -> Reference:
        groups = [parse_rows(callers), parse_rows(each for each in patients if each is not without)]
        return fit_reference(groups, NAME, description, makeup=makeup, adjustments=adjustments)

    reference = with_word_finding(fit(), fitted, adjustments)
    reference.save(shipped_folder(tagger))
    test = [side for side in sides if side["is_test"]]
    print(tagger, makeup, description)
    print("Switchboard test sides:", flagged((reference, side) for side in test))
    print("Their first 200 words:", flagged((reference, side["opening"]) for side in test))
    print("PriMock57 patients, left out in turn:", flagged((fit(p), p) for p in patients))
    print(f"Word-finding above {reference.word_finding_threshold}, in the held-out people:")
    held_out = {n: [row for row in rows if is_held_out(row["person"])] for n, rows in signs.items()}
    check_word_finding(reference, held_out)


def shipped_recognition_factors() -> dict[str, tuple[float, float]]:
    factors = dict.fromkeys(ADJUSTED, (1.0, USUAL_SPREAD))
    for name, norm in Reference.load().norms.items():
        factors[name] = norm.adjustment.recognised, norm.adjustment.recognised_spread
    return factors


def makeup_of(rows: Sequence[Counts]) -> Makeup:
    age = round(float(np.mean([row["age"] for row in rows])), 1)
    male_share = round(float(np.mean([row["sex"] == "male" for row in rows])), 3)
    return Makeup(ages=(AGES[0], age, AGES[1]), male_share=male_share)


def adjustments_from(
    everyday: list[Counts], callers: list[Counts], recognition: dict[str, tuple[float, float]]
) -> dict[str, Adjustment]:
    """Take age's effect from CABNC, sex's from Switchboard, and recognition's from interviews."""
    adjustments = {name: Adjustment(1, 1, *recognition[name]) for name in recognition}
    for name in (*COUNTS, REVISED):
        by_age, by_sex = (
            fit_adjustment(name, parse_rows(rows), makeup_of(rows)) for rows in (everyday, callers)
        )
        adjustments[name] = Adjustment(
            by_age.per_decade, by_sex.male_over_female, *recognition[name]
        )
    for name, adjustment in adjustments.items():
        print(name, adjustment)
    return adjustments


def patient_row(analysis: Analysis) -> Counts:
    conversation = Conversation.of(analysis.transcript, analysis.roles)
    return counted(Sample(conversation, patients_name(analysis)))


def main(data: Path, cache: Path | None) -> None:
    tagger = Tagger.load()
    sides = {name: list(switchboard(data / "switchboard", Tagger.load(name))) for name in TAGGERS}
    consultations = {name: list(primock(data / "primock57.tar.xz", name)) for name in TAGGERS}
    everyday = list(cabnc(data / "cabnc.tar.xz", tagger))
    # The signs are found from the words, and hardly depend on the tagger, so one serves for both.
    talks = {
        "Switchboard": switchboard_talk(data / "switchboard", tagger),
        "PriMock57": [
            Talk(each.transcript, {patients_name(each): f"patient {number}"})
            for number, each in enumerate(consultations[DEFAULT_TAGGER])
        ],
        "CABNC, 60 and over": older_cabnc_talk(data / "cabnc.tar.xz", tagger),
    }
    signs = {name: list(sign_rows(list(own))) for name, own in talks.items()}
    factors = (
        recognition_factors(both_ways(data, cache)) if cache else shipped_recognition_factors()
    )
    callers = [s for s in sides[DEFAULT_TAGGER] if not s["is_test"] and s["words"] >= MIN_WORDS]
    adjustments = adjustments_from(everyday, callers, factors)
    for name in TAGGERS:
        patients = list(map(patient_row, consultations[name]))
        fit_group(name, sides[name], patients, signs, adjustments)
    check_older_speakers(everyday)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recognise", type=Path, metavar="CACHE_DIR")
    arguments = parser.parse_args()
    main(arguments.data, arguments.recognise)

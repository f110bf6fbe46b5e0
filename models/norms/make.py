"""Fit the norms for animals and for CERAD's word list on NHANES 2011-12, and print their check.

python -m models.norms.make ../shared/data/fluency/nhanes2011.csv
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import tomlkit
from numpy.typing import NDArray

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import Norms, NormsRow
from clinic.core.scores import Percentile
from clinic.core.visit import Visit
from clinic.scoring.battery import as_table
from clinic.scoring.norms import PERCENTILES, find_percentile

OUTPUT = Path(__file__).with_name("nhanes.toml")
SOURCE = "NHANES 2011-12, United States"
ENGLISH, FEMALE = 1, 2  # Codes of CFALANG and RIAGENDR.
YEARS_OF_EDUCATION = {1: (0, 8), 2: (9, 11), 3: (12, 12), 4: (13, 15), 5: (16, 40)}  # By DMDEDUC2.
SOME_COLLEGE = 4
ETHNIC_GROUPS = {"Hispanic": (1, 2), "White": (3,), "Black": (4,), "Asian": (6,)}  # By RIDRETH3.
YOUNGEST, TOP_CODED_AGE = 60, 80  # NHANES records everyone of 80 and over as 80.
OLDEST = 95  # Too few of that group can have been older for its mean to fit them.
CERAD_WORDS = 10
FOLDS = 10


class Scale(NamedTuple):
    """A score that norms are fitted for, and the columns that add up to it."""

    test: Test
    columns: list[str]


def word_list(cue: str, *columns: str) -> Scale:
    items = ("",) * CERAD_WORDS
    return Scale(Test(TestKind.WORD_LIST, cue, norms="nhanes_cerad", items=items), list(columns))


ANIMALS = Scale(
    Test(TestKind.CATEGORY, "animals", seconds=60, rules="cerad", norms="nhanes"), ["CFDAST"]
)
SCALES = (
    ANIMALS,
    word_list("trial 1", "CFDCST1"),
    word_list("trial 2", "CFDCST2"),
    word_list("trial 3", "CFDCST3"),
    word_list("trial 1+trial 2+trial 3", "CFDCST1", "CFDCST2", "CFDCST3"),
    word_list("delayed", "CFDCSR"),
)


def read_people(path: Path, scale: Scale) -> pd.DataFrame:
    """Read those who took the test in English, with their `score`."""
    people = pd.read_csv(path).dropna(subset=scale.columns)
    people = people[people.CFALANG.eq(ENGLISH)].reset_index(drop=True)
    return people.assign(score=people[scale.columns].sum(axis=1))


def fit_norms(people: pd.DataFrame, test: Test) -> Norms:
    """Fit a mean and an SD for each band of education, a slope for age, and the scores' shape.

    People of 80 and over get a term of their own, since their ages are unknown. Sex is used for
    the word list only: it makes no difference to animals. The sample weights are not used, for
    the reason that the card gives.
    """
    uses_sex = test.kind is TestKind.WORD_LIST
    is_oldest = people.RIDAGEYR.eq(TOP_CODED_AGE)
    in_band = [people.DMDEDUC2.eq(band) for band in YEARS_OF_EDUCATION]
    is_female = people.RIAGENDR.eq(FEMALE) & uses_sex
    terms = np.column_stack([*in_band, people.RIDAGEYR * ~is_oldest, is_oldest, is_female])
    coefficients = np.linalg.lstsq(terms.astype(float), people.score)[0]
    *intercepts, per_year, oldest, female = coefficients
    residuals = people.score - terms @ coefficients
    sds = residuals.groupby(people.DMDEDUC2).std()

    rows = []
    for (band, years), intercept in zip(YEARS_OF_EDUCATION.items(), intercepts, strict=True):
        for sex, shift in ({"male": 0, "female": female} if uses_sex else {"": 0}).items():
            mean, sd = intercept + shift, rounded(sds[band])
            ages = (YOUNGEST, TOP_CODED_AGE - 1)
            rows.append(NormsRow(rounded(mean), sd, ages, years, sex, rounded(per_year)))
            rows.append(NormsRow(rounded(mean + oldest), sd, (TOP_CODED_AGE, OLDEST), years, sex))
    shape = np.percentile(residuals / people.DMDEDUC2.map(sds), PERCENTILES)
    return Norms(
        test.norms,
        test.kind,
        test.cue,
        tuple(rows),
        SOURCE,
        seconds=test.seconds,
        rules=(test.rules,) if test.rules else (),
        list_length=len(test.items) or None,
        z_at_percentiles=tuple(map(rounded, shape)),
    )


def rounded(value: float) -> float:
    return round(float(value), 4)


def percentiles(people: pd.DataFrame, test: Test, norms: Norms) -> list[float]:
    """Look up each person as a patient would be."""
    found = []
    for person in people.itertuples():
        sex = "female" if person.RIAGENDR == FEMALE else "male"
        visit = Visit(
            age=person.RIDAGEYR, sex=sex, education=YEARS_OF_EDUCATION[person.DMDEDUC2][0]
        )
        result = find_percentile(test, person.score, visit, language="en", own=[norms])
        assert isinstance(result, Percentile)
        found.append(result.value)
    return found


def held_out_percentiles(people: pd.DataFrame, test: Test) -> NDArray[np.float64]:
    """Give each person their percentile in norms that were fitted without their tenth of people."""
    folds = np.random.default_rng(0).permutation(len(people)) % FOLDS
    found = np.zeros(len(people))
    for fold in range(FOLDS):
        is_out = folds == fold
        found[is_out] = percentiles(people[is_out], test, fit_norms(people[~is_out], test))
    return found


def print_check(people: pd.DataFrame, test: Test) -> None:
    """Print the share of each group that falls under the tenth percentile."""
    is_low = held_out_percentiles(people, test) < 10
    groups = {
        "no college": people.DMDEDUC2.lt(SOME_COLLEGE),
        "college": people.DMDEDUC2.ge(SOME_COLLEGE),
        "80 and over": people.RIDAGEYR.eq(TOP_CODED_AGE),
    } | {name: people.RIDRETH3.isin(codes) for name, codes in ETHNIC_GROUPS.items()}
    shares = [f"{name} {is_low[among].mean():.1%}" for name, among in groups.items()]
    weighted = np.average(is_low, weights=people.WTMEC2YR)
    print(f"{test.cue} ({len(people)} people): {', '.join(shares)}, weighted {weighted:.1%}")


def main(path: Path) -> None:
    tables = []
    for scale in SCALES:
        people = read_people(path, scale)
        tables.append(as_table(fit_norms(people, scale.test)))
        print_check(people, scale.test)
    text = tomlkit.dumps({"version": 1, "norms": tables})
    OUTPUT.write_text(f"# Made by make.py.\n{text}", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
